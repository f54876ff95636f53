#include "pipelines/stock/Job.h"

#include "pipelines/stock/preload/Preload.h"
#include "support/process/OwnFolder.h"
#include "support/repro/StoredRequest.h"
#include "support/text/Reasons.h"
#include "support/text/Strings.h"
#include "support/text/Views.h"

#include <re2/re2.h>

namespace passblame {

namespace fs = std::filesystem;

/// LLVM may write the module's name into the output, so it is kept if possible.
static std::string localName(const std::string &Name,
                             const std::string &Prefix) {
  if (isPlainPath(Name))
    return Name;
  std::string Last = Prefix + fs::path(Name).filename().string();
  return isPlainPath(Last) ? Last : Prefix + "input";
}

Job::Job(const v1::Task &Task, const Toolchain &Tools)
    : Task(Task), Request(Task.request()), Tools(Tools),
      Kind(compilerOf(Request)),
      ModuleName(localName(Request.module().name(), "")) {
  SafeRequest Renamer;
  for (const v1::File &File : Request.side_files()) {
    std::string Prefix = "side-" + std::to_string(Renames.size() + 1) + "-";
    std::string Name = localName(File.name(), Prefix);
    Renames[File.name()] = Name == ModuleName ? Prefix + "input" : Name;
  }
  Renamer.Renames = Renames;
  for (const std::string &Word : Request.arguments())
    Arguments.push_back(Request.has_place() ? Word
                                            : Renamer.withNewNames(Word));
  Arguments = withoutPrintOptions(Arguments);

  fs::create_directories(module().parent_path());
  for (const auto &[Stored, Name] : Renames)
    fs::create_directories((Files / Name).parent_path());
  // The dynamic loader takes no path with a space, which ours may have.
  fs::create_symlink(ownFolder() / preload::FileName,
                     scratch() / preload::FileName);
  Limits.Folder = Root.path();
  for (const auto &Paths : {Tools.describe().files(), Request.plugins()})
    Limits.Readable.insert(Limits.Readable.end(), Paths.begin(), Paths.end());
  Limits.Readable.push_back(ownFolder() / preload::FileName);
}

std::optional<v1::Reason> Job::checkRequest() const {
  auto NeedsLinked = [](const char *What) {
    return makeReason(v1::REASON_NEEDS_LINKED_ENGINE, {{"what", What}});
  };
  if (Request.exhaustive())
    return NeedsLinked("--exhaustive");
  if (!Request.thin_index().empty() || Request.inquiry().list_imports())
    return NeedsLinked("a ThinLTO backend without its link");
  if (Request.inquiry().without_assumptions())
    return NeedsLinked("dropping the optimiser's assumptions");

  Words Needed{Kind ? Kind->Name : Request.compiler()};
  if (Request.compiler().empty() && Request.codegen())
    Needed.emplace_back("llc");
  for (const std::string &Program : Needed)
    if (Tools.find(Program).empty())
      return makeReason(
          v1::REASON_PROGRAM_MISSING,
          {{"program", Program}, {"folder", Tools.describe().bin_dir()}});

  if (Request.has_place() && !Task.is_users_own())
    return makeReason(v1::REASON_NEEDS_CLIENT, {{"program", Kind->Name}});
  // A side file could be a library.
  static const RE2 Loads(R"((.*=)?(@.*|--?(load|[\w-]*plugin)(=.*)?))",
                         RE2::Latin1);
  for (const auto &List : {Request.arguments(), Request.llvm_options()})
    for (const std::string &Word : List)
      if (!Task.is_users_own() && RE2::FullMatch(Word, Loads))
        return makeReason(v1::REASON_OPTION_LOADS_CODE, {{"option", Word}});
  return std::nullopt;
}

fs::path Job::sideFile(const std::string &StoredName) const {
  return Files / Renames.at(StoredName);
}

ToolExit Job::run(Command Tool, double Seconds, const LineReader &Read,
                  double StepSeconds) const {
  Tool.Folder =
      Request.has_place() ? fs::path(Request.place().folder()) : Files;
  Tool.Environment.push_back("TMPDIR=" + scratch().string());
  if (const std::string &File = Request.place().environment_file();
      !File.empty())
    for (const std::string Variables = readFile(File);
         std::string_view Each : split(Variables, {"\0", 1}))
      Tool.Environment.emplace_back(Each);
  return runTool(Tool,
                 {Seconds, std::min(Seconds, StepSeconds),
                  Request.memory_limit_mib(), isConfined() ? &Limits : nullptr},
                 Read);
}

Words Job::preloadVariables() const {
  auto Add = [](const std::string &Name, const std::string &Value) {
    const char *Own = std::getenv(Name.c_str());
    return Name + "=" + join({Own ? Own : "", Value}, ":");
  };
  // A compiler that is built with ASan may object to any such library.
  return {Add("LD_PRELOAD", scratch() / preload::FileName),
          Add("ASAN_OPTIONS", "verify_asan_link_order=0")};
}

Job::HelperResult Job::runHelper(const Words &Line) const {
  constexpr size_t MaxLines = 100, MaxWidth = 4000;
  // A short limit is meant for the passes, and not for reading the module.
  constexpr double MinSeconds = 60;
  HelperResult Result;
  auto Keep = [&](std::string_view Text) {
    if (Result.Lines.size() < MaxLines && !Text.empty())
      Result.Lines.push_back(
          escapeIfBinary(shortened(std::string(Text), MaxWidth)));
    return LineEffect::None;
  };
  Result.Succeeded =
      run({Line}, std::max(Request.timeout_seconds(), MinSeconds), Keep)
          .succeeded();
  return Result;
}

PassNames Job::names() const {
  std::scoped_lock Lock(Mutex);
  return Names;
}

void Job::learn(const PassNames &More) {
  std::scoped_lock Lock(Mutex);
  Names.learn(More);
}

v1::Progress Job::progress() const {
  std::scoped_lock Lock(Mutex);
  return Progress;
}

void Job::setProgress(const v1::Progress &Now) {
  std::scoped_lock Lock(Mutex);
  Progress = Now;
}

} // namespace passblame
