#include "client/launch/Variants.h"

#include "client/base/Files.h"
#include "client/inputs/command/MakeRule.h"
#include "client/launch/Attempt.h"
#include "support/Sha256.h"
#include "support/text/Views.h"

#include <absl/strings/str_replace.h>
#include <set>

namespace passblame {

namespace fs = std::filesystem;

static constexpr const char *HeadersSuffix = ".headers";

fs::path keptOutput(const Journal &Notes, const v1::Step &Step,
                    const std::string &Variant) {
  return Notes.fileOf(Step, ".kept") / Variant;
}

/// Where the compilation writes its rule for make. Empty if it writes none.
static fs::path ruleOf(const v1::Step &Step) {
  std::string Rule = valueOf(Step, "-MF") + valueOf(Step, "-dependency-file");
  for (std::string_view Word : Step.words())
    if (consume(Word, "-Wp,-MD,") || consume(Word, "-Wp,-MMD,") ||
        (Word != "-MF" && consume(Word, "-MF")))
      Rule = Word;
  if (!Rule.empty())
    return fs::path(Step.folder()) / Rule;
  return hasOption(Step, {"-MD", "-MMD"})
             ? fs::path(Step.output()).replace_extension(".d")
             : "";
}

/// The files that a compilation may write beside its output.
static std::vector<fs::path> sideOutputs(const v1::Step &Step) {
  std::vector<fs::path> Files{ruleOf(Step)};
  for (const char *Extension : {".dwo", ".gcno", ".su"})
    Files.push_back(fs::path(Step.output()).replace_extension(Extension));
  return Files;
}

/// A build may write a source again, perhaps with a program that it has
/// compiled.
static std::string hashInputs(const v1::Step &Step) {
  Sha256 Hash;
  for (const std::string &Word : Step.words())
    if (Step.product() == Step.output() ||
        !Word.ends_with(fs::path(Step.output()).filename().native()))
      Hash.add(Word).add("\n");
  for (const std::string &File : Step.inputs())
    Hash.add(Sha256().add(readContent(File).value_or("")).hex());
  return Hash.hex();
}

static void noteInputs(v1::Step &Step, const fs::path &HeaderList) {
  std::set<std::string> Files{Step.source(), valueOf(Step, "-include-pch")};
  std::string Listed = readContent(HeaderList).value_or("");
  for (std::string_view Line : split(Listed))
    Files.insert(absl::StrReplaceAll(std::string(Line),
                                     {{"\\\\", "\\"}, {"\\\"", "\""}}));
  for (const fs::path &File : readRule(ruleOf(Step), Step.folder()))
    Files.insert(File);
  Step.mutable_inputs()->Assign(Files.begin(), Files.end());
  Step.set_inputs_hash(hashInputs(Step));
}

/// The copy has the time of now, as after a compilation.
static void copyAfresh(const fs::path &From, const fs::path &To) {
  if (fs::is_regular_file(To))
    fs::remove(To);
  fs::copy_file(From, To);
}

static void keep(const v1::Step &Step, const fs::path &Kept) {
  fs::create_directories(Kept.parent_path());
  for (int Index = 0; const fs::path &File : sideOutputs(Step))
    if (std::string Name = Kept.string() + "." + std::to_string(Index++);
        fs::is_regular_file(File))
      copyAfresh(File, Name);
  // An interruption must not leave half of an object.
  copyAfresh(Step.output(), Kept.string() + ".new");
  fs::rename(Kept.string() + ".new", Kept);
}

static void restore(const v1::Step &Step, const fs::path &Kept) {
  // An output of the search has no side files of its own.
  for (int Index = 0; const fs::path &File : sideOutputs(Step)) {
    std::string Suffix = "." + std::to_string(Index++);
    for (const fs::path &Each : {Kept.parent_path() / Optimized, Kept})
      if (fs::exists(Each.string() + Suffix))
        copyAfresh(Each.string() + Suffix, File);
  }
  copyAfresh(Kept, Step.output());
}

static Attempt run(Invocation Command, const v1::Step &Step,
                   const std::string &Variant, const fs::path &HeaderList) {
  std::vector<std::string> &Words = Command.Arguments;
  bool IsDriver =
      Step.kind() == v1::Step::KIND_CLANG && !isFrontEndCommand(Step);
  if (Variant == Unoptimized)
    Words.insert(IsDriver ? Words.begin() + 1 : Words.end(),
                 {"-mllvm", "-opt-bisect-limit=0"});
  // Its cache must neither hide the variant nor get it.
  if (Variant == Unoptimized && Step.kind() == v1::Step::KIND_LINK)
    Words.emplace_back("--thinlto-cache-dir=");
  // This would add the system's headers to a rule.
  if (ruleOf(Step).empty()) {
    if (isFrontEndCommand(Step))
      Words.insert(Words.end(), {"-header-include-file", HeaderList});
    setenv("CC_PRINT_HEADERS", "1", /*replace=*/1);
    setenv("CC_PRINT_HEADERS_FILE", HeaderList.c_str(), /*replace=*/1);
  }
  fs::remove(HeaderList);

  Attempt Run(Command, {.HoldsOutput = true});
  std::string Printed = std::exchange(Run.Stderr, "");
  for (std::string_view Line : split(Printed))
    if (!Line.starts_with("BISECT: "))
      Run.Stderr.append(Line).push_back('\n');
  return Run;
}

/// Ends the launcher if the command fails.
static void make(const Invocation &Command, const v1::Step &Step,
                 const std::string &Variant, const Journal &Notes) {
  fs::path HeaderList = Notes.fileOf(Step, HeadersSuffix);
  Attempt Run = run(Command, Step, Variant, HeaderList);
  // A constant operand of inline assembly, say, may need inlining.
  if (!Run.succeeded() && !Run.WasInterrupted && Variant == Unoptimized &&
      Step.kind() == v1::Step::KIND_CLANG) {
    writeContent(Notes.fileOf(Step, NeedsPassesSuffix), "").IgnoreError();
    Run = run(Command, Step, Optimized, HeaderList);
  }
  Run.show();
  if (!Run.succeeded())
    Run.exit();
}

void makeVariant(const Invocation &Command, v1::Step Step,
                 const Journal &Notes) {
  std::string Variant =
      readContent(Notes.fileOf(Step, WantedSuffix)).value_or(Optimized);
  fs::path Kept = keptOutput(Notes, Step, Variant);
  fs::remove(Notes.fileOf(Step, MadeSuffix));
  // The inputs of a link change from step to step, so it is never kept.
  bool IsKept = Step.kind() == v1::Step::KIND_CLANG;
  if (std::optional<v1::Step> Earlier = Notes.find(keyOf(Step));
      Earlier && IsKept) {
    *Step.mutable_inputs() = Earlier->inputs();
    Step.set_inputs_hash(hashInputs(Step));
    if (Step.inputs_hash() != Earlier->inputs_hash())
      for (const char *Stale : {Optimized, Unoptimized})
        fs::remove(keptOutput(Notes, Step, Stale));
  }

  if (fs::exists(Kept)) {
    restore(Step, Kept);
  } else {
    make(Command, Step, Variant, Notes);
    if (IsKept) {
      noteInputs(Step, Notes.fileOf(Step, HeadersSuffix));
      keep(Step, Kept);
    }
  }
  Step.set_outcome(v1::Step::OUTCOME_SUCCEEDED);
  Notes.note(Step);
  _exit(writeContent(Notes.fileOf(Step, MadeSuffix), Variant).ok() ? 0 : 1);
}

} // namespace passblame
