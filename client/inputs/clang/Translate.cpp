// Most of clang's options leave their mark on the module, as attributes and
// flags. This file translates the ones that clang hands to LLVM directly.

#include "client/inputs/clang/Translate.h"

#include "support/LlvmVersions.h"
#include "support/text/ShellLine.h"
#include "support/text/Strings.h"

#include <absl/strings/str_split.h>
#include <algorithm>
#include <re2/re2.h>

namespace passblame {
namespace {

class Cc1Options {
public:
  explicit Cc1Options(const Compilation &Run)
      : Words(Run.Words), Version(Run.Version) {}

  bool isSince(LlvmChange Change) const { return hasChange(Version, Change); }

  bool has(std::string_view Flag) const {
    return std::ranges::count(Words, Flag);
  }
  /// Returns all values of an option. If \p Name ends in `=`, a value is the
  /// rest of the word, and else it is the next word.
  std::vector<std::string> all(std::string_view Name) const {
    bool IsJoined = Name.ends_with('=');
    std::vector<std::string> Values;
    for (size_t I = 1; I < Words.size(); ++I)
      if (IsJoined && Words[I].starts_with(Name))
        Values.push_back(Words[I].substr(Name.size()));
      else if (!IsJoined && Words[I - 1] == Name)
        Values.push_back(Words[I]);
    return Values;
  }
  std::string last(std::string_view Name) const {
    std::vector<std::string> Values = all(Name);
    return Values.empty() ? "" : Values.back();
  }

  bool hasOneThatStarts(std::string_view Start) const {
    return std::ranges::any_of(Words, [&](const std::string &Word) {
      return Word.starts_with(Start);
    });
  }
  /// Whether \p Item is among the comma-separated values of \p Name.
  bool lists(std::string_view Name, const std::string &Item) const {
    std::vector<std::string> Items = absl::StrSplit(join(all(Name), ","), ',');
    return std::ranges::count(Items, Item);
  }

  /// Returns the optimisation level: one of 0, 1, 2, 3, s and z.
  char level() const {
    char Level = '0';
    for (size_t I = 1; I < Words.size(); ++I)
      if (isOneOf(Words[I], "-O -Og"))
        Level = '1';
      else if (isOneOf(Words[I], "-Ofast -O4"))
        Level = '3';
      else if (isOneOf(Words[I], "-O0 -O1 -O2 -O3 -Os -Oz"))
        Level = Words[I][2];
    return Level;
  }

  /// The driver puts the source last, but a crash script or a person need not.
  std::string input() const {
    auto Language = std::ranges::find(Words, "-x");
    if (Words.end() - Language > 2 && !Language[2].starts_with('-'))
      return Language[2];
    return Words.back().starts_with('-') ? last("-main-file-name")
                                         : Words.back();
  }

private:
  const std::vector<std::string> &Words;
  const std::string &Version;
};

} // namespace

static std::string pipelineOf(const Cc1Options &Cc1, bool IsBackend) {
  char Level = Cc1.level();
  if (IsBackend)
    return std::string("thinlto<O") + (std::isdigit(Level) ? Level : '2') + ">";
  if (Cc1.has("-disable-llvm-passes") || Cc1.has("-disable-llvm-optzns"))
    return "";
  std::string Lto = Cc1.has("-flto") ? "full" : Cc1.last("-flto=");
  std::string Name = "default";
  if (Lto == "thin")
    Name = "thinlto-pre-link";
  else if (Lto == "full")
    Name = "lto-pre-link";
  return Name + "<O" + Level + ">";
}

static void addTuning(const Cc1Options &Cc1, std::vector<std::string> &Out,
                      v1::Tuning &Tuning) {
  bool IsAbove1 = Cc1.level() > '1';
  if (Cc1.has("-fno-unroll-loops") || (!IsAbove1 && !Cc1.has("-funroll-loops")))
    Out.insert(Out.end(),
               {"-disable-loop-unrolling", "-interleave-loops=false"});
  if (Cc1.level() == '0')
    return;
  bool IsUsual = IsAbove1 && Cc1.level() != 'z';
  if (Cc1.has("-vectorize-loops") != IsUsual)
    Tuning.set_loop_vectorize(!IsUsual);
  if (Cc1.has("-vectorize-slp") != IsUsual)
    Tuning.set_slp_vectorizer(!IsUsual);
  if (Cc1.has("-no-integrated-as"))
    Tuning.set_cg_profile(false);
  // The stock opt of a reproducer has no Tuning, but obeys these options.
  for (std::string Vectorizer : {"-vectorize-loops", "-vectorize-slp"})
    if (IsUsual && !Cc1.has(Vectorizer))
      Out.push_back(Vectorizer + "=false");
}

static bool optimizesArc(const Cc1Options &Cc1) {
  return Cc1.has("-fobjc-arc") && Cc1.level() != '0';
}

/// Adds the passes that clang puts at the pipeline's extension points.
static void addExtensionPasses(const Cc1Options &Cc1,
                               std::vector<std::string> &Out) {
  std::string Tracking = Cc1.last("-fexperimental-assignment-tracking=");
  bool TracksAssignments =
      Tracking == "forced" ||
      (Tracking != "disabled" && Cc1.level() != '0' &&
       !Cc1.hasOneThatStarts("-flto=") && !Cc1.has("-flto") &&
       Cc1.last("-debugger-tuning=") != "lldb");
  std::string Passes =
      join({TracksAssignments ? "function(declare-to-assign)" : "",
            optimizesArc(Cc1) ? "function(objc-arc-expand)" : "",
            Cc1.last("-fprofile-instrument=") == "clang" ? "instrprof" : ""},
           ",");
  if (!Passes.empty())
    Out.push_back("-passes-ep-pipeline-start=" + Passes);
  if (!optimizesArc(Cc1))
    return;
  if (!Cc1.isSince(LlvmChange::ObjcArcApelimIsRemoved))
    Out.emplace_back(
        "-passes-ep-pipeline-early-simplification=objc-arc-apelim");
  Out.emplace_back("-passes-ep-scalar-optimizer-late=objc-arc");
}

static void addProfiles(const Cc1Options &Cc1, std::vector<std::string> &Out) {
  for (auto [Name, Kind] : {std::pair{"-fprofile-sample-use=", "sample-use"},
                            {"-fprofile-instrument-use-path=", "instr-use"}})
    if (std::string File = Cc1.last(Name);
        !File.empty() && Cc1.last("-fprofile-instrument-use=") != "clang")
      Out.insert(Out.end(), {std::string("-pgo-kind=pgo-") + Kind + "-pipeline",
                             "-profile-file=" + File});
  if (Cc1.last("-fprofile-instrument=") == "llvm") {
    std::string File = Cc1.last("-fprofile-instrument-path=");
    Out.insert(Out.end(), {"-pgo-kind=pgo-instr-gen-pipeline",
                           "-profile-file=" +
                               (File.empty() ? "default_%m.profraw" : File)});
  }
  if (Cc1.has("-fprofile-update=atomic"))
    Out.emplace_back("-instrprof-atomic-counter-update-all");
  if (Cc1.has("-fpseudo-probe-for-profiling"))
    Out.emplace_back("-pseudo-probe-for-profiling");
}

static void addSanitizers(const Cc1Options &Cc1,
                          std::vector<std::string> &Out) {
  bool HasThread = Cc1.lists("-fsanitize=", "thread");
  bool HasAddress = Cc1.lists("-fsanitize=", "address");
  if ((HasThread || HasAddress) &&
      Cc1.isSince(LlvmChange::SanitizersLowerAllowCheck))
    Out.emplace_back("-passes-ep-optimizer-early=function(lower-allow-check)");
  if (HasThread)
    Out.emplace_back("-passes-ep-optimizer-last=tsan-module,function(tsan)");
  if (!HasAddress)
    return;
  Out.emplace_back("-passes-ep-optimizer-last=asan");
  Out.emplace_back(Cc1.has("-fsanitize-address-use-after-scope")
                       ? "-asan-use-after-scope=true"
                       : "-asan-use-after-scope=false");
  if (Cc1.lists("-fsanitize-recover=", "address"))
    Out.emplace_back("-asan-recover");
  if (Cc1.has("-fno-sanitize-address-use-odr-indicator"))
    Out.insert(Out.end(), {"-asan-use-odr-indicator=false",
                           "-asan-use-private-alias=false"});
  if (!Cc1.has("-fsanitize-address-globals-dead-stripping"))
    Out.emplace_back("-asan-globals-live-support=false");
  for (auto [ClangOption, LlvmOption] :
       {std::pair{"-fsanitize-address-use-after-return=",
                  "-asan-use-after-return="},
        {"-fsanitize-address-destructor=", "-asan-destructor-kind="}})
    if (std::string Value = Cc1.last(ClangOption); !Value.empty())
      Out.push_back(LlvmOption + Value);
}

/// Returns the options that can change the code or the passes, but that neither
/// opt nor llc has. They are spelled as for clang's driver.
static std::vector<std::string> untranslated(const Cc1Options &Cc1) {
  std::vector<std::string> Found;
  for (std::string Name :
       {"memory", "kernel-memory", "hwaddress", "kernel-hwaddress",
        "kernel-address", "dataflow", "local-bounds", "kcfi", "numerical",
        "realtime", "type", "alloc-token"})
    if (Cc1.lists("-fsanitize=", Name))
      Found.push_back("-fsanitize=" + Name);
  for (auto [Start, Typed] :
       {std::pair{"-fsanitize-coverage-",
                  "-fsanitize-coverage or -fsanitize=fuzzer"},
        {"-fexperimental-sanitize-metadata=",
         "-fexperimental-sanitize-metadata"},
        {"-fsanitize-skip-hot-cutoff=", "-fsanitize-skip-hot-cutoff"},
        {"-fallow-runtime-check-skip-hot-cutoff=",
         "-fallow-runtime-check-skip-hot-cutoff"},
        {"-coverage-notes-file=", "--coverage"},
        {"-coverage-data-file=", "--coverage"},
        {"-fprofile-instrument=csllvm", "-fcs-profile-generate"},
        {"-fprofile-continuous", "-fprofile-continuous"},
        {"-fprofile-remapping-file=", "-fprofile-remapping-file"},
        {"-fmemory-profile", "-fmemory-profile"},
        {"-ffat-lto-objects", "-ffat-lto-objects"},
        {"-fembed-bitcode", "-fembed-bitcode"},
        {"-fdevirtualize-speculatively", "-fdevirtualize-speculatively"},
        {"-fms-hotpatch", "-fms-hotpatch"},
        {"-mlink-builtin-bitcode-postopt", "-mlink-builtin-bitcode-postopt"}})
    if (Cc1.hasOneThatStarts(Start) && !std::ranges::count(Found, Typed))
      Found.emplace_back(Typed);
  if (Cc1.has("-fpseudo-probe-for-profiling") &&
      !Cc1.last("-fprofile-sample-use=").empty())
    Found.emplace_back("-fpseudo-probe-for-profiling with a sample profile");
  return Found;
}

/// Only some targets' passes keep call site info valid.
static bool describesCallSites(const Cc1Options &Cc1) {
  static const RE2 Always(
      R"((i.86|x86_64h?|aarch64|arm64e?c?|arm(eb)?(v.*)?|mips.*)-.*)",
      RE2::Latin1);
  std::string Triple = Cc1.last("-triple");
  bool IsSupported = RE2::FullMatch(Triple, Always) ||
                     (Triple.starts_with("riscv") &&
                      Cc1.isSince(LlvmChange::RiscvDescribesCallSites));
  return IsSupported && Cc1.level() != '0' &&
         isOneOf(Cc1.last("-debug-info-kind="),
                 "constructor limited standalone unused-types");
}

static std::string vectorLibrary(const Cc1Options &Cc1) {
  std::string Library = Cc1.last("-fveclib=");
  if (Library == "SLEEF")
    return "sleefgnuabi";
  if (Library == "libmvec")
    return Cc1.isSince(LlvmChange::LibmvecIsForAnyTarget) ? "LIBMVEC"
                                                          : "LIBMVEC-X86";
  return Library;
}

static void addTargetOptions(const Cc1Options &Cc1,
                             std::vector<std::string> &Out) {
  for (auto [ClangOption, LlvmOption] :
       {std::pair{"-ffunction-sections", "-function-sections"},
        {"-fdata-sections", "-data-sections"},
        {"-fno-unique-section-names", "-unique-section-names=false"},
        {"-faddrsig", "-addrsig"},
        {"-femulated-tls", "-emulated-tls"},
        {"-fno-zero-initialized-in-bss", "-nozero-initialized-in-bss"},
        {"-fno-use-init-array", "-use-ctors"},
        {"-mrelax-all", "-mc-relax-all"},
        {"-mrelax-relocations=no", "-x86-relax-relocations=false"},
        {"-fsplit-machine-functions", "-split-machine-functions"},
        {"-fstack-size-section", "-stack-size-section"},
        {"-fforce-dwarf-frame", "-force-dwarf-frame-section"},
        {"-fmerge-functions", "-enable-merge-functions"},
        {"-floop-interchange", "-enable-loopinterchange"},
        {"-fexperimental-loop-fusion", "-enable-loopfusion"},
        {"-funified-lto", "-unified-lto"},
        {"-enable-tlsdesc", "-enable-tlsdesc"},
        {"-fbasic-block-address-map", "-basic-block-address-map"},
        {"-funique-basic-block-section-names",
         "-unique-basic-block-section-names"},
        {"-fseparate-named-sections", "-separate-named-sections"},
        {"-fpartition-static-data-sections", "-partition-static-data-sections"},
        {"-fexperimental-call-graph-section", "-call-graph-section"},
        {"-fjmc", "-enable-jmc-instrument"},
        {"-fno-xray-function-index", "-xray-function-index=false"},
        {"-mignore-xcoff-visibility", "-ignore-xcoff-visibility"},
        {"-mabi=vec-extabi", "-vec-extabi"},
        {"-mxcoff-roptr", "-mxcoff-roptr"},
        {"--crel", "-crel"},
        {"-fdebug-info-for-profiling", "-debug-info-for-profiling"}})
    if (Cc1.has(ClangOption))
      Out.emplace_back(LlvmOption);
  // clang keeps the names for asan, which writes them into the program.
  if (Cc1.has("-discard-value-names") && !Cc1.lists("-fsanitize=", "address"))
    Out.emplace_back("-discard-value-names");
  for (auto [ClangOption, LlvmOption] :
       {std::pair{"-target-abi", "-target-abi="},
        {"-mcmodel=", "-code-model="},
        {"-mlarge-data-threshold=", "-large-data-threshold="},
        {"-falign-loops=", "-align-loops="},
        {"-meabi", "-meabi="},
        {"-mtls-size=", "-tls-size="},
        {"-mthread-model", "-thread-model="},
        {"-fbinutils-version=", "-binutils-version="},
        {"-femit-dwarf-unwind=", "-emit-dwarf-unwind="},
        {"-debugger-tuning=", "-debugger-tune="},
        {"-fbasic-block-sections=", "-basic-block-sections="}})
    if (std::string Value = Cc1.last(ClangOption); !Value.empty())
      Out.push_back(LlvmOption + Value);

  if (std::string Kind = Cc1.last("-exception-model="); !Kind.empty())
    Out.push_back("-exception-model=" + (Kind == "seh" ? "wineh" : Kind));
  std::string Model = Cc1.last("-mrelocation-model");
  Out.push_back("-relocation-model=" + (Model.empty() ? "pic" : Model));
  if (std::string Abi = Cc1.last("-mfloat-abi"); !Abi.empty())
    Out.emplace_back(Abi == "hard" ? "-float-abi=hard" : "-float-abi=soft");
  if (Cc1.last("-ffp-contract=") == "fast")
    Out.emplace_back("-fp-contract=fast");
  if (std::string Library = vectorLibrary(Cc1); !Library.empty())
    Out.push_back("-vector-library=" + Library);
}

static void addCodegenOptions(const Cc1Options &Cc1,
                              std::vector<std::string> &Out) {
  if (describesCallSites(Cc1))
    Out.emplace_back("-emit-call-site-info");
  if (std::string Cpu = Cc1.last("-target-cpu"); !Cpu.empty())
    Out.push_back("-mcpu=" + Cpu);
  // Each function has its features, which -mattr would override. But some
  // targets also need them for the module as a whole.
  std::string Features = join(Cc1.all("-target-feature"), ",");
  bool IsX86 = RE2::PartialMatch(Cc1.last("-triple"), "^(i.86|x86)");
  if (!Features.empty() && !IsX86)
    Out.push_back("-mattr=" + Features);
}

static void addOutputFormat(const Cc1Options &Cc1, const std::string &Action,
                            std::vector<std::string> &Out) {
  if (Action == "-emit-obj")
    Out.emplace_back("-filetype=obj");
  if (Action == "-emit-llvm")
    Out.emplace_back("-S");
  if (Action != "-emit-llvm-bc")
    return;
  if (Cc1.has("-fsplit-lto-unit"))
    Out.emplace_back("-thinlto-split-lto-unit");
  if (std::string Lto = Cc1.last("-flto="); !Lto.empty())
    Out.emplace_back(Lto == "thin" ? "-thinlto-bc" : "-module-summary");
}

Draft translate(const Compilation &Run) {
  Cc1Options Cc1(Run);
  std::string ThinIndex = Cc1.last("-fthinlto-index=");
  bool IsBackend = !ThinIndex.empty();
  bool HasCodegen = !Run.Action.starts_with("-emit-llvm");
  unsigned Level = std::isdigit(Cc1.level()) ? Cc1.level() - '0' : 2;

  std::vector<std::string> Arguments{"-passes=" + pipelineOf(Cc1, IsBackend),
                                     "-codegen-opt-level=" +
                                         std::to_string(Level)};
  v1::Tuning Tuning;
  addTuning(Cc1, Arguments, Tuning);
  if (!IsBackend) {
    addExtensionPasses(Cc1, Arguments);
    addProfiles(Cc1, Arguments);
    addSanitizers(Cc1, Arguments);
  }
  addTargetOptions(Cc1, Arguments);
  if (HasCodegen)
    addCodegenOptions(Cc1, Arguments);
  addOutputFormat(Cc1, Run.Action, Arguments);
  std::ranges::copy(Cc1.all("-mllvm"), std::back_inserter(Arguments));

  Draft Replay = Draft::forTool(v1::TOOL_OPT, Cc1.input(), Arguments);
  v1::Request &Request = Replay.Request;
  Request.set_thin_index(ThinIndex);
  Request.set_codegen(HasCodegen);
  if (HasCodegen)
    Request.set_codegen_level(Level);
  if (Tuning.ByteSizeLong() > 0)
    *Request.mutable_tuning() = Tuning;
  for (const std::string &Plugin : Cc1.all("-fpass-plugin="))
    Request.add_plugins(Plugin);
  for (const std::string &Option : untranslated(Cc1))
    Request.mutable_origin()->add_untranslated(Option);
  return Replay;
}

} // namespace passblame
