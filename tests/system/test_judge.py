"""Each rule of the evaluator, as a change that it has to refuse and one that it has to allow."""

from concurrent.futures import ThreadPoolExecutor

from harness import HAS_19, Test

WRONG, RIGHT, UNJUDGED = "VERDICT_FINDING", "VERDICT_CLEAN", "VERDICT_INCONCLUSIVE"
PRELUDE = """
@g = global i32 0
@text = private constant [3 x i8] c"ab\\00"
define void @empty() {
  ret void
}
define i32 @get(ptr %p) {
  %v = load i32, ptr %p
  ret i32 %v
}
declare void @use(i32)
declare void @take(ptr)
declare void @look(ptr readonly)
declare void @effect()
declare void @finite() willreturn nounwind
declare i32 @pure(i32) memory(none) nounwind willreturn
declare i32 @personality(...)
declare i32 @memcmp(ptr, ptr, i64)
declare i64 @strlen(ptr)
declare i32 @printf(ptr, ...)
declare i32 @puts(ptr)
declare ptr @malloc(i64)
declare void @free(ptr)
!0 = !{!"root"}
!1 = !{!"int", !0}
!2 = !{!"float", !0}
!3 = !{!1, !1, i64 0}
!4 = !{!2, !2, i64 0}
!5 = distinct !{!5}
!6 = distinct !{!6, !5}
!7 = !{!6}
!8 = !{i64 0, i64 4, !3}
"""
TWO = "i32 (i32 %a, i32 %b)"
FLOATS = "float (float %a, float %b)"
POINTERS = "i32 (ptr %p, ptr %q)"
CATCHES = "i32 () personality ptr @personality"
PAD = "ok:; ret i32 0; pad:; %e = landingpad {ptr, i32} cleanup; ret i32 "


def result(instruction, kind="i32"):
    return f"%r = {instruction}; ret {kind} %r"


class Judge(Test):
    def verdict(self, number, head, source, target):
        """A head is a type and parameters; of two, the second is the target's."""
        text = PRELUDE
        heads = head if isinstance(head, tuple) else (head, head)
        for name, own, body in zip(("src", "tgt"), heads, (source, target)):
            kind, _, rest = own.partition(" (")
            text += f"define {kind} @{name}({rest} {{\n{body.replace('; ', chr(10))}\n}}\n"
        report = self.json("judge", self.write(f"{number}.ll", text))
        self.assertIn(report["verdict"], (WRONG, RIGHT, UNJUDGED), report["error"])
        return report["verdict"]

    def expect(self, *rows):
        self.verdict("first", "void ()", "ret void", "ret void")
        with ThreadPoolExecutor(2) as pool:
            verdicts = list(pool.map(lambda n: self.verdict(n, *rows[n][1:]), range(len(rows))))
        self.assertEqual([(verdict, *row[1:]) for verdict, row in zip(verdicts, rows)
                          if verdict != row[0]], [])

    def one_way(self, *rows):
        """In each row the first version may replace the second, but not the other way round."""
        def back(head):
            return head[::-1] if isinstance(head, tuple) else head
        self.expect(*(case for head, weak, strong in rows
                      for case in ((WRONG, head, weak, strong), (RIGHT, back(head), strong, weak))))

    def test_flags_make_poison(self):
        def flagged(head, text, flag):
            kind = head.partition(" (")[0]
            return head, result(text.format(""), kind), result(text.format(flag), kind)
        self.one_way(
            *(flagged(TWO, name + " {} i32 %a, %b", flag)
              for name in ("add", "sub", "mul", "shl") for flag in ("nsw", "nuw")),
            *(flagged(TWO, name + " {} i32 %a, %b", "exact")
              for name in ("udiv", "sdiv", "lshr", "ashr")),
            flagged(TWO, "or {} i32 %a, %b", "disjoint"),
            flagged("i1 (i32 %a, i32 %b)", "icmp {} ult i32 %a, %b", "samesign"),
            flagged("i64 (i32 %a)", "zext {} i32 %a to i64", "nneg"),
            flagged("float (i32 %a)", "uitofp {} i32 %a to float", "nneg"),
            *(flagged("i8 (i32 %a)", "trunc {} i32 %a to i8", flag) for flag in ("nsw", "nuw")),
            *(flagged(FLOATS, "fadd {} float %a, %b", flag) for flag in ("nnan", "ninf")),
            *(flagged("ptr (ptr %p, i64 %n)", "getelementptr {} i32, ptr %p, i64 %n", flag)
              for flag in ("inbounds", "nusw", "nuw")),
            flagged("<2 x i8> (<2 x i8> %a)", "add {} <2 x i8> %a, <i8 0, i8 1>", "nsw"))

    def test_attributes_and_metadata_promise(self):
        load, nothing = result("load i32, ptr %p"), "ret i32 0"
        self.one_way(
            ("i32 (ptr %p)", load, result("load i32, ptr %p, !range !{i32 0, i32 9}")),
            ("i32 (ptr %p)", load, result("load i32, ptr %p, align 16")),
            ("ptr (ptr %p)", result("load ptr, ptr %p", "ptr"),
             result("load ptr, ptr %p, !nonnull !{}", "ptr")),
            (("i32 (i32 %a)", "noundef i32 (i32 %a)"), "ret i32 %a", "ret i32 %a"),
            (("i32 (i32 %a)", "range(i32 0, 7) i32 (i32 %a)"), "ret i32 %a", "ret i32 %a"),
            (("float (float %a)", "nofpclass(nan) float (float %a)"), *["ret float %a"] * 2),
            (("ptr (ptr %p)", "ptr (ptr align 8 %p)"), *["ret ptr %p"] * 2),
            (("i32 (ptr %p)", "i32 (ptr dereferenceable(4) %p)"), nothing, nothing),
            (TWO, nothing, "%c = icmp ult i32 %a, %b; call void @llvm.assume(i1 %c); " + nothing))
        store = "store i32 1, ptr %p; ret i32 0"
        self.expect(
            (WRONG, ("i32 (ptr %p)", "i32 (ptr readonly %p)"), store, store),
            (WRONG, ("i32 (ptr %p)", "i32 (ptr %p) memory(read)"), store, store),
            (RIGHT, ("i32 (ptr %p)", "i32 (ptr %p) memory(argmem: write)"), store, store),
            (WRONG, ("i32 ()", "i32 () memory(argmem: read)"), *[result("load i32, ptr @g")] * 2),
            (WRONG, ("ptr (ptr %p)", "ptr (ptr captures(none) %p)"), *["ret ptr %p"] * 2),
            (WRONG, ("i32 (i1 %c)", "i32 (i1 %c) norecurse"),
             *["br i1 %c, label %x, label %y; x:; call i32 @src(i1 0); ret i32 1; "
               "y:; ret i32 0"] * 2),
            (WRONG, ("void ()", "void () nounwind"), *["call void @effect(); ret void"] * 2),
            (WRONG, "void ()", "%s = alloca i32; call void @take(ptr %s); ret void",
             "%s = alloca i32; tail call void @take(ptr %s); ret void"))

    def test_reading_what_may_only_be_written(self):
        head = "i32 (ptr writeonly dereferenceable(4) align 4 %p)"
        gains = (head.replace("writeonly ", ""), head)
        load, store = "%v = load i32, ptr %p; ", "store i32 7, ptr %p; "
        self.expect(
            (RIGHT, head, store + "ret i32 0", load + store + "ret i32 0"),
            (RIGHT, gains, *[store + load + "ret i32 %v"] * 2),
            (WRONG, gains, *[load + store + "ret i32 %v"] * 2),
            (UNJUDGED, head, "ret i32 0", load + "store i32 %v, ptr %p; ret i32 0"))

    def test_a_call_that_may_only_write_cannot_read_what_its_caller_wrote(self):
        def get(call):
            return "store i32 7, ptr %p; " + result("call i32 " + call)
        self.one_way(("i32 (ptr %p)", get("@get(ptr %p)"), get("@get(ptr writeonly %p)")),
                     ("i32 (ptr %p)", get("@get(ptr %p)"), get("@get(ptr %p) memory(write)")))

    def test_reading_what_may_only_be_written_keeps_to_types(self):
        store = "store i32 7, ptr %p, !tbaa !3; "
        self.one_way(("i32 (ptr writeonly %p)", store + result("load i32, ptr %p, !tbaa !3"),
                      store + result("load i32, ptr %p, !tbaa !4")))

    def test_a_null_pointer_is_not_captured(self):
        self.expect((RIGHT, "void (ptr %q, ptr captures(none) %p)",
                     "%s = alloca ptr; store ptr %p, ptr %s; %v = load ptr, ptr %s; "
                     "store ptr %v, ptr %q; ret void", "store ptr %p, ptr %q; ret void"))

    def test_poison_and_undefined_behaviour(self):
        bits = "i1 (i1 %a, i1 %b)"
        self.one_way(
            (bits, result("select i1 %a, i1 %b, i1 false", "i1"), result("and i1 %a, %b", "i1")),
            (TWO, result("freeze i32 %a"), "ret i32 %a"),
            (TWO, "ret i32 0", "%d = udiv i32 %a, %b; ret i32 0"),
            ("i32 (i32 noundef %a)", "ret i32 0", "%d = srem i32 %a, -1; ret i32 0"),
            (TWO, "ret i32 7", "ret i32 undef"),
            (TWO, "ret i32 undef", "ret i32 poison"),
            (TWO, result("call i32 @llvm.ctlz.i32(i32 %a, i1 false)"),
             result("call i32 @llvm.ctlz.i32(i32 %a, i1 true)")),
            (POINTERS, "ret i32 0", "%v = load i32, ptr %p; ret i32 0"),
            (POINTERS, "%v = load i8, ptr %p; ret i32 0",
             "%v = load i16, ptr %p, align 1; ret i32 0"))

    def test_no_choice_counts_against_a_change(self):
        self.expect(
            (RIGHT, TWO, result("freeze i32 poison"), "ret i32 12345"),
            (RIGHT, TWO, result("or i32 undef, 1"), "ret i32 7"),
            (WRONG, TWO, result("or i32 undef, 1"), "ret i32 6"),
            (RIGHT, TWO, "%s = alloca i32; " + result("load i32, ptr %s"), "ret i32 3"),
            (RIGHT, FLOATS, result("fdiv float 0.0, 0.0", "float"), "ret float 0xFFF8100000000000"),
            (RIGHT, FLOATS, result("fadd nsz float %a, 0.0", "float"), "ret float %a"),
            (WRONG, FLOATS, result("fadd float %a, 0.0", "float"), "ret float %a"),
            (RIGHT, FLOATS, result("fdiv arcp float %a, 10.0", "float"),
             result("fmul float %a, 0x3FB99999A0000000", "float")),
            (WRONG, FLOATS, result("fdiv float %a, 10.0", "float"),
             result("fmul float %a, 0x3FB99999A0000000", "float")),
            (RIGHT, FLOATS, result("call float @llvm.fmuladd.f32(float %a, float %a, float %b)",
                                   "float"),
             result("call float @llvm.fma.f32(float %a, float %a, float %b)", "float")),
            (RIGHT, "i64 ()", "%s = alloca i32; " + result("ptrtoint ptr %s to i64", "i64"),
             "%t = alloca i8; %s = alloca i32; " + result("ptrtoint ptr %s to i64", "i64")),
            (RIGHT, POINTERS, result("call i32 @memcmp(ptr %p, ptr %q, i64 1)"),
             "%x = load i8, ptr %p; %y = load i8, ptr %q; "
             + result("call i32 @llvm.ucmp.i32.i8(i8 %x, i8 %y)")),
            (UNJUDGED, TWO, "%c = freeze i1 poison; br i1 %c, label %x, label %y; "
             "x:; ret i32 1; y:; ret i32 2", "ret i32 2"))

    def test_pointers_overlap_unless_something_forbids_it(self):
        def forwarded(first="", second=""):
            stores = f"store i32 1, ptr %p{first}; store i32 2, ptr %q{second}; "
            return stores + result(f"load i32, ptr %p{first}"), stores + "ret i32 1"
        self.expect(
            (WRONG, POINTERS, *forwarded()),
            (RIGHT, "i32 (ptr noalias %p, ptr %q)", *forwarded()),
            (RIGHT, POINTERS, *forwarded(", !tbaa !3", ", !tbaa !4")),
            (WRONG, POINTERS, *forwarded(", !tbaa !3", ", !tbaa !3")),
            (RIGHT, POINTERS, *forwarded(", !alias.scope !7", ", !noalias !7")),
            (WRONG, (POINTERS, "i32 (ptr noalias %p, ptr %q)"), forwarded()[0], forwarded()[0]),
            (WRONG, POINTERS, *(each.replace("%q", "@g") for each in forwarded())))

    def test_a_copy_has_the_types_of_its_fields(self):
        copy = "call void @llvm.memcpy.p0.p0.i64(ptr align 4 %p, ptr align 4 @g, i64 4, i1 false)"
        split = "%v = load i32, ptr @g; store i32 %v, ptr %p, !tbaa !3"
        read = "; %r = load i32, ptr %q, !tbaa !4; ret i32 %r"
        self.expect(
            (RIGHT, POINTERS, copy + ", !tbaa.struct !8" + read, split + read),
            (WRONG, POINTERS, copy + read, split + read))

    def test_memory(self):
        local = "%s = alloca i32; store i32 %a, ptr %s; "
        self.expect(
            (WRONG, POINTERS, "store i32 1, ptr %p; ret i32 0", "ret i32 0"),
            (RIGHT, POINTERS, "store i16 1, ptr %p; store i32 2, ptr %p; ret i32 0",
             "store i32 2, ptr %p; ret i32 0"),
            (RIGHT, POINTERS, "call void @llvm.memmove.p0.p0.i64(ptr %p, ptr %q, i64 8, i1 0); "
             "ret i32 0",
             "%v = load i64, ptr %q, align 1; store i64 %v, ptr %p, align 1; ret i32 0"),
            (RIGHT, TWO, local + result("load i32, ptr %s"), "ret i32 %a"),
            (WRONG, TWO, local + result("load i32, ptr %s"),
             "%s = alloca i32; call void @llvm.lifetime.start.p0(ptr %s); store i32 %a, ptr %s; "
             "call void @llvm.lifetime.end.p0(ptr %s); " + result("load i32, ptr %s")),
            (RIGHT, TWO, "%h = call ptr @malloc(i64 4); store i32 %a, ptr %h; "
             "%r = load i32, ptr %h; call void @free(ptr %h); ret i32 %r", "ret i32 %a"),
            (WRONG, POINTERS, "%v = load volatile i32, ptr %p; ret i32 0", "ret i32 0"),
            (RIGHT, "i64 ()", result("call i64 @strlen(ptr @text)", "i64"), "ret i64 2"),
            (WRONG, "i64 ()", result("call i64 @strlen(ptr @text)", "i64"), "ret i64 3"))

    def test_unknown_calls(self):
        local = "%s = alloca i32; store i32 1, ptr %s; "
        self.expect(
            (WRONG, TWO, "call void @use(i32 %a); ret i32 0", "call void @use(i32 %b); ret i32 0"),
            (WRONG, TWO, "call void @effect(); ret i32 0", "ret i32 0"),
            (RIGHT, TWO, "%x = call i32 @pure(i32 %a); %y = call i32 @pure(i32 %a); "
             + result("sub i32 %x, %y"), "ret i32 0"),
            (WRONG, TWO, "store i32 1, ptr @g; call void @effect(); store i32 2, ptr @g; ret i32 0",
             "call void @effect(); store i32 2, ptr @g; ret i32 0"),
            (WRONG, TWO, "store i32 1, ptr @g; call void @effect(); " + result("load i32, ptr @g"),
             "store i32 1, ptr @g; call void @effect(); ret i32 1"),
            (WRONG, TWO, local + "call void @take(ptr %s); " + result("load i32, ptr %s"),
             local + "call void @take(ptr %s); ret i32 1"),
            (RIGHT, TWO, local + "call void @look(ptr %s); " + result("load i32, ptr %s"),
             local + "call void @look(ptr %s); ret i32 1"),
            (WRONG, TWO, local + "call void @look(ptr %s); ret i32 0",
             "%s = alloca i32; call void @look(ptr %s); ret i32 0"),
            # A call need not return, so undefined behaviour cannot move above it.
            (WRONG, TWO, "call void @effect(); " + result("udiv i32 %a, %b"),
             "%r = udiv i32 %a, %b; call void @effect(); ret i32 %r"),
            (RIGHT, TWO, "call void @finite(); " + result("udiv i32 %a, %b"),
             "%r = udiv i32 %a, %b; call void @finite(); ret i32 %r"),
            (WRONG, CATCHES, "invoke void @effect() to label %ok unwind label %pad; " + PAD + "1",
             "invoke void @effect() to label %ok unwind label %pad; " + PAD + "2"),
            (UNJUDGED, TWO, "call i32 (ptr, ...) @printf(ptr @text); ret i32 0",
             "call i32 @puts(ptr @text); ret i32 0"))

    def test_the_search_reaches_guarded_code_and_loops(self):
        guarded = ("%v = load i32, ptr %p; %m = and i32 %v, 65280; %c = icmp eq i32 %m, 23040; "
                   "br i1 %c, label %x, label %no; x:; %w = load i64, ptr %q; "
                   "switch i64 %w, label %no [i64 987654321012, label %yes]; "
                   "no:; ret i32 0; yes:; ret i32 ")
        loop = ("e:; br label %l; l:; %i = phi i32 [0, %e], [%n, %l]; %n = add i32 %i, 1; "
                "%c = icmp ult i32 %n, %a; br i1 %c, label %l, label %x; x:; ret i32 %n")
        self.expect(
            (WRONG, POINTERS, guarded + "1", guarded + "2"),
            (WRONG, TWO, loop, "ret i32 %a"),
            (RIGHT, TWO, loop, result("call i32 @llvm.umax.i32(i32 %a, i32 1)")),
            # The two differ in nothing but the order of a parameter and a constant.
            (WRONG, "i1 (i32 %a)", result("icmp ult i32 %a, 9", "i1"),
             result("icmp ult i32 9, %a", "i1")),
            (UNJUDGED, "<vscale x 2 x i8> (<vscale x 2 x i8> %a)", "ret <vscale x 2 x i8> %a",
             result("add <vscale x 2 x i8> %a, %a", "<vscale x 2 x i8>")))

    def test_what_only_threads_and_the_machine_would_notice(self):
        copy = "call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 4, i1 {}); ret i32 0".format
        asm = 'call void asm sideeffect "{}", ""(); ret i32 0'.format
        self.expect(
            (WRONG, POINTERS, copy("true"), copy("false")),
            (WRONG, POINTERS, "atomicrmw volatile or ptr %p, i32 0 monotonic; ret i32 0",
             "ret i32 0"),
            (UNJUDGED, POINTERS, asm("nop"), asm("ud2")),
            (UNJUDGED, POINTERS, "fence seq_cst; ret i32 0", "ret i32 0"),
            (UNJUDGED, POINTERS, result("load atomic i32, ptr %p acquire, align 4"),
             result("load atomic i32, ptr %p monotonic, align 4")),
            (WRONG, TWO, "call void @empty(); ret i32 0", "call fastcc void @empty(); ret i32 0"))
        variable = "@v = global i32 {}\ndefine i32 @f() {{\n%r = load i32, ptr @v\nret i32 %r\n}}"
        modules = [self.write(f"v{n}.ll", variable.format(n)) for n in (1, 2)]
        self.json("judge", *modules, status=125)

    def test_two_modules_and_what_their_callers_do(self):
        module = ("define internal i32 @half(i32 %x) {{\n{}\n}}\n"
                  "define i32 @api() {{\n%r = call i32 @half(i32 8)\nret i32 %r\n}}\n").format
        before = self.write("before.ll", module("%r = lshr i32 %x, 1\nret i32 %r"))
        right = self.json("judge", before, self.write("a.ll", module("ret i32 4")), status=0)
        self.assertEqual((right["judged"]["judged"], right["judged"]["changes"]), (1, 1))
        [found] = self.json("judge", before, self.write("b.ll", module("ret i32 5")),
                            status=1)["findings"]
        self.assertEqual((found["function"], found["counterexample"]["function"]), ("half", "api"))
        self.assertIn("the result is 4 before, but 5 after", found["message"])
        self.assertIn("+  ret i32 5", found["diff"])

    def test_a_change_is_not_blamed_for_trusting_a_wrong_attribute(self):
        module = ("define i32 @get(ptr initializes((0, 4)) %p) {{\n%v = load i32, ptr %p\n"
                  "ret i32 %v\n}}\ndefine i32 @f() {{\n%s = alloca i32\n{}\n"
                  "%v = call i32 @get(ptr %s)\nret i32 %v\n}}\n").format
        self.json("judge", self.write("a.ll", module("store i32 1, ptr %s")),
                  self.write("b.ll", module("")), status=125)

    def test_a_finding_has_no_pass_to_reproduce(self):
        pair = self.write("pair.ll", "define i8 @src() {\nret i8 1\n}\n"
                          "define i8 @tgt() {\nret i8 2\n}\n")
        [found] = self.json("judge", pair, status=1)["findings"]
        self.assertNotIn("repro", self.passblame("judge", pair).stdout)
        self.json("repro", found["id"], "-o", self.folder / "bug", status=2)

    def test_a_file_as_saved_on_windows_and_an_older_llvm(self):
        path = self.folder / "pair.ll"
        path.write_bytes(b"\xef\xbb\xbfdefine i8 @src() {\r\n ret i8 1\r\n}\r\n"
                         b"define i8 @tgt() {\r\n ret i8 2\r\n}\r\n")
        for llvm in ("19", "22") if HAS_19 else ("22",):
            report = self.json("judge", "--llvm", llvm, path, status=1)
            self.assertTrue(report["llvm_version"].startswith(llvm))

    def test_what_is_no_pair(self):
        one = "define i8 @src() {\nret i8 1\n}\n"
        for code, *files in (
                ("REASON_NO_PAIR", one),
                ("REASON_PAIR_DOES_NOT_FIT", one + "define i16 @tgt() {\nret i16 1\n}\n"),
                ("REASON_PAIR_DOES_NOT_FIT", one, 'target datalayout = "E"\n' + one),
                ("REASON_PARSE_ERROR", one, "define junk"),
                ("REASON_INPUT_FAILS_VERIFIER", one, "define i8 @src() {\n%x = add i8 %x, 1\n"
                 "ret i8 %x\n}\n")):
            paths = [self.write(f"{n}.ll", text) for n, text in enumerate(files)]
            self.assertEqual(self.json("judge", *paths, status=125)["reason"]["code"], code)
