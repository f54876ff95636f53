#include "support/repro/StoredRequest.h"

#include "support/Findings.h"
#include "support/repro/StoredArguments.h"
#include "support/repro/StoredCompilation.h"
#include "support/text/Strings.h"
#include "support/text/Views.h"

#include <algorithm>
#include <filesystem>
#include <re2/re2.h>
#include <set>

namespace passblame {

namespace fs = std::filesystem;

static std::string withoutDashes(const std::string &Word) {
  return Word.substr(std::min(Word.find_first_not_of('-'), Word.size()));
}

std::vector<ToolOption> readOptions(std::span<const std::string> Arguments) {
  std::vector<ToolOption> All;
  for (const std::string &Word : Arguments) {
    bool IsNumber = Word.size() > 1 && std::isdigit(Word[1]);
    if ((!Word.starts_with('-') || IsNumber) && !All.empty()) {
      All.back().Value = Word;
      All.back().Words.push_back(Word);
      continue;
    }
    std::string Bare = withoutDashes(Word);
    size_t Equals = Bare.find('=');
    All.push_back({Bare.substr(0, Equals),
                   Equals == std::string::npos ? "" : Bare.substr(Equals + 1),
                   {Word}});
  }
  return All;
}

/// These options run, load or write something, whatever their value is.
static bool actsByName(const std::string &Name) {
  static const RE2 Acts(
      // Options of one letter can be joined, as in -So.
      "[SfhO]*o|"
      "load|.*plugin.*|exec-on-.*|.*-system-assembler|print-changed.*|"
      "(.*-)?(view[a-z]*|dot[a-z]*|export|interactive-channel)(-.*)?|"
      "polly-(show|dump).*|.*-dump-dep-graph|.*write-(summary|mapping)|"
      "save-(stats|temps)|time-trace.*|amdgpu-module-splitting-print-.*|"
      ".*-(output|dir|directory)|.*-(output|log|stats|bitcode)-file|"
      ".*print.*-path");
  return RE2::FullMatch(Name, Acts) && Name != "disable-output" &&
         Name != "dwarf-directory";
}

/// An option that is not known here may write the file that it names.
static bool namesOtherFile(const ToolOption &Option) {
  static const RE2 OnlyRead("I.*|(split-dwarf|profile|cs-profilegen)-file"),
      TakesFile(".*-(file|filename|path)");
  if (RE2::FullMatch(Option.Name, OnlyRead))
    return false;
  return join(Option.Words).find('/') != std::string::npos ||
         (RE2::FullMatch(Option.Name, TakesFile) && !Option.Value.empty() &&
          !Option.Value.starts_with("side-"));
}

static bool isUnsafeWord(const std::string &Word) {
  static const RE2 ActingPass(R"((^|[^\w-])((dot|view)-|insert-gcov-profiling|)"
                              R"(polly-(dot|dump|export|show|view)))");
  // A word with @ names a file of further options.
  return Word.starts_with('@') || escapeControls(Word) != Word ||
         RE2::PartialMatch(withoutDashes(Word), ActingPass);
}

bool isSafe(const ToolOption &Option, const Consent &Allowed) {
  if (std::ranges::count(Allowed.Options, Option.Name, withoutDashes))
    return true;
  return !actsByName(Option.Name) && !namesOtherFile(Option) &&
         std::ranges::none_of(Option.Words, isUnsafeWord);
}

static std::string fileName(const std::string &Path) {
  return fs::path(Path).filename();
}

bool isPlainPath(const std::string &Name) {
  constexpr size_t MaxSize = 2000, MaxPart = 250;
  fs::path Path(Name);
  return !Name.empty() && Name.size() < MaxSize && Path.is_relative() &&
         Path.has_filename() && Path.filename() != "." &&
         Name.find('\0') == Name.npos && Name.find_first_of("-@") != 0 &&
         std::ranges::none_of(
             Path,
             [](const fs::path &Part) {
               return Part == ".." || Part.native().size() > MaxPart;
             });
}

/// The module of a crate is named after both the crate and its source.
static std::string sourceOf(std::string_view Module) {
  if (Module.starts_with(CratePrefix) && Module.ends_with(')'))
    Module = after(Module.substr(0, Module.size() - 1), " (");
  return std::string(Module);
}

static void renameSideFiles(SafeRequest &Safe) {
  // An index names its imports itself, and no argument does.
  if (!Safe.Request.thin_index().empty())
    return;
  // A link finds its libraries by their names.
  if (Safe.Request.compiler() == "ld.lld") {
    auto &Files = *Safe.Request.mutable_side_files();
    Files.erase(std::remove_if(Files.begin(), Files.end(),
                               [](const v1::File &File) {
                                 return !isPlainPath(File.name());
                               }),
                Files.end());
    return;
  }
  for (size_t Number = 0; v1::File &File : *Safe.Request.mutable_side_files()) {
    if (File.name() == Safe.Request.origin().output())
      continue;
    std::string Name = "side-" + std::to_string(++Number) + "-" +
                       oneLine(fileName(File.name()));
    Safe.Renames[File.name()] = Name;
    File.set_name(Name);
  }
}

std::string SafeRequest::withNewNames(std::string_view Text) const {
  // A path is all of a word, its value, or a parameter in a pipeline.
  constexpr std::string_view Marks = "=,;<>()";
  std::string Result;
  while (true) {
    // The name of a file can have such a mark too.
    size_t End = Renames.contains(Text) ? std::string_view::npos
                                        : Text.find_first_of(Marks);
    std::string Part(Text.substr(0, End));
    Result += Renames.contains(Part) ? Renames.at(Part) : Part;
    if (End == std::string_view::npos)
      return Result;
    Result += Text[End];
    Text.remove_prefix(End + 1);
  }
}

static void replacePlugins(SafeRequest &Safe, std::vector<std::string> Own) {
  std::vector<std::string> Stored;
  for (const std::string &Plugin : Safe.Request.plugins())
    Stored.push_back(fileName(Plugin));
  Safe.Request.clear_plugins();
  for (const std::string &Name : Stored) {
    auto Copy = std::ranges::find(Own, Name, fileName);
    if (Copy == Own.end())
      Copy = std::ranges::find_if(Own, [&](const std::string &Path) {
        return !std::ranges::count(Stored, fileName(Path));
      });
    if (Copy == Own.end()) {
      Safe.MissingPlugins.push_back(Name);
      continue;
    }
    Safe.Request.add_plugins(fs::absolute(*Copy));
    if (fileName(*Copy) != Name)
      Own.erase(Copy);
  }
}

static std::vector<std::string>
safeToolArguments(const std::vector<std::string> &Arguments,
                  const Consent &Allowed, std::vector<std::string> &LeftOut) {
  std::vector<std::string> Kept;
  for (const ToolOption &Option : readOptions(Arguments))
    if (isSafe(Option, Allowed))
      Kept.insert(Kept.end(), Option.Words.begin(), Option.Words.end());
    else
      LeftOut.push_back("-" + Option.Name);
  return Kept;
}

SafeRequest makeSafe(const v1::Request &Stored, const Consent &Allowed) {
  SafeRequest Safe{Stored};
  Safe.Request.set_is_confined(true);
  renameSideFiles(Safe);
  std::vector<std::string> Arguments;
  for (const std::string &Word : Stored.arguments())
    Arguments.push_back(Safe.withNewNames(Word));
  Safe.Request.clear_arguments();
  Arguments = Stored.compiler().empty()
                  ? safeToolArguments(Arguments, Allowed, Safe.LeftOut)
                  : safeCompilerArguments(Stored.compiler(), Arguments, Allowed,
                                          Safe.LeftOut);
  Safe.Request.mutable_arguments()->Assign(Arguments.begin(), Arguments.end());
  std::vector<std::string> ForLlvm = safeToolArguments(
      {Stored.llvm_options().begin(), Stored.llvm_options().end()}, Allowed,
      Safe.LeftOut);
  Safe.Request.mutable_llvm_options()->Assign(ForLlvm.begin(), ForLlvm.end());
  Safe.Request.clear_place();

  replacePlugins(Safe, Allowed.Plugins);
  std::string &Module = *Safe.Request.mutable_module()->mutable_name();
  if (Module.starts_with('-') || Module.starts_with('@'))
    Module.insert(0, "./");
  if (!isAnyOf(Stored.compiler(), {"", "clang"})) {
    Safe.Request.set_compiler(safeCompilerName(Stored.compiler()));
    Arguments.insert(Arguments.begin(), Safe.Request.compiler());
    if (Stored.has_place())
      Arguments.push_back("./" + sourceOf(Stored.module().name()));
    Safe.Request.mutable_origin()->set_command(shellJoin(Arguments));
    Safe.LeftOutOfOrigin = Safe.LeftOut;
  } else if (Stored.has_origin())
    Safe.Request.mutable_origin()->set_command(safeCompilation(
        Stored.origin().command(), Module, Safe.LeftOutOfOrigin));
  return Safe;
}

std::string inPluginFolder(const std::string &FileName) {
  return R"("${PLUGIN_DIR:?}"/)" + shellQuote(FileName);
}

std::string describeLeftOut(const SafeRequest &Safe) {
  constexpr size_t MaxName = 60, MaxList = 400;
  std::vector<std::string> All =
      Safe.Request.has_origin() ? Safe.LeftOutOfOrigin : Safe.LeftOut;
  for (const std::string &Plugin : Safe.MissingPlugins)
    All.push_back("the plugin " + Plugin);
  std::vector<std::string> Names;
  std::set<std::string> Seen;
  for (const std::string &Name : All)
    if (Seen.insert(Name).second)
      Names.push_back(shortened(Name, MaxName));
  return shortened(join(Names), MaxList);
}

} // namespace passblame
