#include "support/repro/StoredArguments.h"

#include "support/text/Strings.h"
#include "support/text/Views.h"

#include <re2/re2.h>

namespace passblame {

using Words = std::vector<std::string>;

std::string safeCompilerName(const std::string &Stored) {
  return isAnyOf(Stored, {"clang", "ld.lld", "rustc", "flang"})
             ? Stored
             : "unknown-compiler";
}

static bool areSafeForLlvm(std::string_view Options, const Consent &Allowed) {
  Words Each;
  for (std::string_view Word : split(Options, " "))
    Each.emplace_back(Word);
  return std::ranges::all_of(readOptions(Each), [&](const ToolOption &Option) {
    return isSafe(Option, Allowed);
  });
}

static bool isSafeForClang(const ToolOption &Option, const Consent &Allowed) {
  static const RE2 Writes(
      "f(time-trace|thin-link-bitcode|proc-stat|module|crash).*");
  if (Option.Value == "/dev/null")
    return Option.Name == "coverage-notes-file";
  return isSafe(Option, Allowed) && !RE2::FullMatch(Option.Name, Writes);
}

/// Its files are all in one folder, and lld reads no others.
static bool isSafeForLld(const ToolOption &Option, const Consent &Allowed) {
  static const RE2 Acts(
      "o|output|Map|reproduce|load.*|plugin|error-handling-script|"
      "thinlto-(distributor|remote|cache|prefix|index|emit).*|"
      "(.*-)?(obj-path|filename|dir|temps|extract|stats|order)|"
      "dependency-file|time-trace.*");
  static const RE2 LeavesFolder(R"((^|[=,]|^-\w)/|\.\.|^@)", RE2::Latin1);
  if (Option.Name == "plugin-opt")
    return areSafeForLlvm(Option.Value, Allowed) &&
           !RE2::PartialMatch(Option.Value, Acts);
  return !RE2::FullMatch(Option.Name, Acts) &&
         std::ranges::none_of(Option.Words, [&](const std::string &Word) {
           bool NamesLoader =
               Option.Name == "dynamic-linker" && !Word.starts_with('@');
           return escapeControls(Word) != Word ||
                  (RE2::PartialMatch(Word, LeavesFolder) && !NamesLoader);
         });
}

/// rustc can be told to run programs in many ways, so only these are kept.
static bool isSafeForRustc(const ToolOption &Option, const Consent &Allowed) {
  static const RE2 Known(
      R"(-[Og]|--(edition|crate-type|crate-name|target)[ =][\w-]+|--cfg[ =][\w="-]+|)"
      R"(--emit[ =][a-z,-]+|-C ?(opt-level|debuginfo|codegen-units|target-cpu|target-feature|)"
      R"(panic|lto|overflow-checks|debug-assertions|relocation-model|code-model|metadata|)"
      R"(embed-bitcode|no-prepopulate-passes|symbol-mangling-version)(=[\w,.+-]+)?)");
  std::string Line = join(Option.Words, " "), Name, Value;
  if (RE2::FullMatch(Line, "-C ?(llvm-args|passes)=(.*)", &Name, &Value))
    return areSafeForLlvm(Value, Allowed);
  return RE2::FullMatch(Line, Known);
}

static bool isSafeFor(const std::string &Compiler, const ToolOption &Option,
                      const Consent &Allowed) {
  if (std::ranges::count(Allowed.Options, Option.Name))
    return true;
  if (Compiler == "clang")
    return isSafeForClang(Option, Allowed);
  if (Compiler == "ld.lld")
    return isSafeForLld(Option, Allowed);
  if (Compiler == "rustc")
    return isSafeForRustc(Option, Allowed);
  return RE2::FullMatch(join(Option.Words, " "),
                        R"(-[cSg]|-O\w?|-m(arch|cpu|tune)=[\w.+-]+)");
}

/// Whether the word after \p Word belongs to it, even if that is a file.
static bool takesValue(const std::string &Compiler, const std::string &Word) {
  static const RE2 OfRustc(
      "-[CZLloADWF]|--(?:edition|crate-type|crate-name|target|cfg|"
      "check-cfg|emit|extern|out-dir|cap-lints|error-format)");
  if (Compiler == "clang")
    return !contains(Word, "=");
  if (Compiler == "ld.lld")
    return RE2::FullMatch(
        Word, "-[omzLleTu]|--?(output|Map|chroot|dynamic-linker|"
              "plugin|plugin-opt|.*-(script|file|filename|plugin))");
  return Word == "-o" || (Compiler == "rustc" && RE2::FullMatch(Word, OfRustc));
}

Words safeCompilerArguments(const std::string &Compiler, const Words &Arguments,
                            const Consent &Allowed, Words &LeftOut) {
  Words Kept;
  for (std::span Rest = Arguments; !Rest.empty();) {
    bool HasNext = Rest.size() > 1;
    bool IsForLlvm = isAnyOf(Rest[0], {"-mllvm", "--mllvm"}) && HasNext;
    bool HasValue = HasNext && !Rest[1].starts_with('-') &&
                    Rest[0].starts_with('-') && takesValue(Compiler, Rest[0]);
    std::span Taken = Rest.first(IsForLlvm || HasValue ? 2 : 1);
    Rest = Rest.subspan(Taken.size());

    ToolOption Option = readOptions(Taken.subspan(IsForLlvm ? 1 : 0))[0];
    bool IsSafe = isSafeFor(Compiler, Option, Allowed);
    if (IsForLlvm)
      IsSafe = isSafe(Option, Allowed);
    else if (Option.Name == "mllvm")
      IsSafe = !Option.Value.empty() && areSafeForLlvm(Option.Value, Allowed);
    if (IsSafe)
      Kept.insert(Kept.end(), Taken.begin(), Taken.end());
    // clang's driver adds the folder of the build by itself.
    else if (Taken[0].starts_with('-') &&
             !Option.Name.ends_with("compilation-dir"))
      LeftOut.push_back("-" + Option.Name);
  }
  return Kept;
}

} // namespace passblame
