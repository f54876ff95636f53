#include "client/inputs/clang/Driver.h"

#include "client/inputs/command/ResponseFiles.h"
#include "support/text/ShellLine.h"
#include "support/text/Strings.h"

#include <absl/strings/match.h>
#include <absl/strings/str_split.h>
#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <re2/re2.h>
#include <unistd.h>

namespace passblame {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

/// Without this shell assignment, __TIME__ would differ from run to run.
static constexpr std::string_view FixedClock =
    "SOURCE_DATE_EPOCH=${SOURCE_DATE_EPOCH:-0}";

bool mayBeClang(std::span<const std::string> Command) {
  static const RE2 Name(R"((.*-)?(clang(\+\+)?|cc|c\+\+)(-[\d.]+)?)",
                        RE2::Latin1);
  absl::StatusOr<Launch> Read = readLaunch(Command);
  return Read.ok() &&
         RE2::FullMatch(fs::path(Read->Words[0]).filename().string(), Name);
}

void dropOptions(Words &From, std::string_view Alone,
                 std::string_view WithValue) {
  Words Prefixes = absl::StrSplit(std::string(Alone), ' '), Kept;
  for (size_t I = 0; I < From.size(); ++I)
    if (isOneOf(From[I], WithValue))
      ++I;
    else if (std::ranges::none_of(Prefixes, [&](const std::string &Prefix) {
               return From[I].starts_with(Prefix);
             }))
      Kept.push_back(From[I]);
  From = std::move(Kept);
}

static void keepFromWriting(Compilation &Run, const fs::path &Scratch) {
  dropOptions(
      Run.Words,
      "-MP -sys-header-deps -module-file-deps -ftime-trace -stats-file= "
      "-fmodule-output -fmodules-reduced-bmi -fthin-link-bitcode= -save-temps "
      "-fcolor-diagnostics -H --show-includes",
      "-o -dependency-file -dependency-dot -MT -MQ -split-dwarf-output "
      "-serialize-diagnostic-file -diagnostic-log-file -header-include-file "
      "-opt-record-file -opt-record-format -opt-record-passes "
      "-stack-usage-file -module-dependency-dir");
  static const RE2 Dump("^--?(info-output-file|ir-dump-directory|dot-cfg-dir|"
                        "print-on-crash-path)=",
                        RE2::Latin1);
  for (auto Word = Run.Words.begin(); Run.Words.end() - Word > 1;)
    if (Word[0] == "-mllvm" && RE2::PartialMatch(Word[1], Dump))
      Word = Run.Words.erase(Word, Word + 2);
    else
      ++Word;
  // The notes' name goes into the module, so it has to be the same each time.
  for (auto Word = Run.Words.begin(); Word != Run.Words.end(); ++Word)
    if (Word->starts_with("-coverage-notes-file="))
      *Word = "-coverage-notes-file=/dev/null";
    else if (Word != Run.Words.begin() && Word[-1] == "-coverage-notes-file")
      *Word = "/dev/null";
    else if (Word->starts_with("-fmodules-cache-path="))
      *Word = "-fmodules-cache-path=" + (Scratch / "modules").string();
  std::erase_if(Run.Words, [&](const std::string &Word) {
    bool IsAction = isOneOf(Word, "-emit-obj -S -emit-llvm -emit-llvm-bc");
    if (IsAction)
      Run.Action = Word;
    return IsAction;
  });
}

absl::StatusOr<Compilation> askDriver(std::span<const std::string> Command,
                                      const fs::path &Start,
                                      const fs::path &Scratch) {
  absl::StatusOr<Launch> Launcher = readLaunch(Command, Start);
  if (!Launcher.ok())
    return absl::UnimplementedError(Launcher.status().message());
  const fs::path &Folder = Launcher->Folder;
  absl::Status NotClang = absl::UnimplementedError(
      "the compiler, " + Launcher->Words[0] + ", is not clang");
  if (!mayBeClang(Command))
    return NotClang;
  if (!Folder.empty() && access((Folder / ".").c_str(), X_OK) != 0)
    return absl::FailedPreconditionError("cannot enter its directory, " +
                                         Folder.string());
  ASSIGN_OR_RETURN(Words Expanded,
                   expandResponseFiles(Launcher->Words, Folder));
  bool IsDirect = Expanded.size() > 1 && Expanded[1] == "-cc1";
  Words Question = IsDirect ? Words{Expanded[0]} : Expanded;
  // The driver itself writes files for these, even with -###.
  dropOptions(Question, "-MJ -save-temps --save-temps",
              "-MJ -gen-cdb-fragment-path");
  Question.insert(Question.begin() + 1, IsDirect ? "--version" : "-###");
  ProcessResult Answer = runToEnd(
      Launcher->shell(std::string(FixedClock) + " CCACHE_DISABLE=1 TMPDIR=" +
                      shellQuote(Scratch) + " " + shellJoin(Question)),
      Folder);
  if (Answer.Status == 126 || Answer.Status == 127)
    return absl::FailedPreconditionError("cannot run " + Expanded[0]);

  Compilation Run{.Launcher = *Launcher};
  std::vector<Words> Runs;
  if (IsDirect)
    Runs.push_back(Expanded);
  std::string Errors;
  bool RunsMore = false;
  for (absl::string_view Line : absl::StrSplit(Answer.Log, '\n')) {
    constexpr absl::string_view Marker = "clang version ";
    if (size_t At = Line.find(Marker); At != Line.npos && Run.Version.empty())
      Run.Version = std::string(Line.substr(At + Marker.size()));
    else if (absl::StartsWith(Line, " \"") &&
             absl::StrContains(Line, "\" \"-cc1\" "))
      Runs.push_back(splitWords(std::string(Line)).value_or(Words()));
    else if (absl::StartsWith(Line, " \""))
      RunsMore = true;
    else if (absl::StrContains(Line, "error: "))
      Errors += "\n" + std::string(Line);
  }
  if (Run.Version.empty() && Errors.find("clang") == std::string::npos)
    return NotClang;
  if (!Errors.empty())
    return absl::FailedPreconditionError("clang refuses the command:" + Errors);
  if (Runs.size() > 1)
    return absl::UnimplementedError(
        "the command compiles several times; check one source and target at a "
        "time, or sweep a compile_commands.json");
  Run.Version = Run.Version.substr(0, Run.Version.find(' '));
  Run.Words = Runs.empty() ? Words() : Runs[0];
  keepFromWriting(Run, Scratch);
  if (Run.Action.empty())
    return absl::UnimplementedError(
        "the command compiles no code with LLVM's passes; if it is a link, use "
        "--lto with its objects");
  if (RunsMore && std::ranges::any_of(Run.Words, [](const std::string &Word) {
        return Word.starts_with("-flto=");
      }))
    return absl::UnimplementedError(
        "the command also optimises as it links; check it with -c, and then "
        "its objects with --lto");
  return Run;
}

ProcessResult Compilation::run(const std::string &More, double Seconds,
                               unsigned MoreMib) const {
  constexpr uint64_t UsualMib = 8192;
  std::string Line = Launcher.shell(
      fmt::format("ulimit -c 0; ulimit -t {}; ulimit -v {}; {} "
                  "LLVM_DISABLE_SYMBOLIZATION=1 exec {} {}",
                  std::ceil(Seconds), (UsualMib + MoreMib) * 1024, FixedClock,
                  shellJoin(Words), More));
  if (!Limits)
    return runToEnd(Line, Launcher.Folder);
  Process Confined("cd " + shellQuote(Launcher.Folder) + " && " + Line,
                   {Writable, &*Limits});
  return {Confined.wait(), Confined.log(INT32_MAX)};
}

} // namespace passblame
