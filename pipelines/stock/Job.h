#ifndef PASSBLAME_PIPELINES_STOCK_JOB_H
#define PASSBLAME_PIPELINES_STOCK_JOB_H

#include "pipelines/stock/Files.h"
#include "pipelines/stock/compilers/Compiler.h"
#include "pipelines/stock/log/PassNames.h"
#include "proto/worker.pb.h"
#include "support/process/Scratch.h"

#include <cmath>
#include <optional>

namespace passblame {

/// One request, with its files in a folder of its own. Thread-safe once those
/// are written.
class Job {
public:
  Job(const v1::Task &Task, const Toolchain &Tools);

  /// Returns why the engine cannot take the request, if it cannot.
  std::optional<v1::Reason> checkRequest() const;

  /// Where the request's files belong. The folders on the way exist.
  std::filesystem::path module() const { return folder() / ModuleName; }
  std::filesystem::path sideFile(const std::string &StoredName) const;
  const std::filesystem::path &folder() const { return Files; }
  /// For all that the engine writes.
  const std::filesystem::path &scratch() const { return Root.path(); }

  /// Runs a program in the folder of the files, or at Request.place, with
  /// \p Seconds of CPU time, and \p StepSeconds for any one pass.
  ToolExit run(Command Tool, double Seconds, const LineReader &Read,
               double StepSeconds = INFINITY) const;

  /// The variables with which a program gets the preloaded library.
  Words preloadVariables() const;

  struct HelperResult {
    bool Succeeded = false;
    std::vector<std::string> Lines;
  };
  /// The same for a program that runs no pass of the request.
  HelperResult runHelper(const Words &Line) const;

  /// The names of passes that the runs so far have shown.
  PassNames names() const;
  void learn(const PassNames &More);

  v1::Progress progress() const;
  void setProgress(const v1::Progress &Now);

  const v1::Task &Task;
  const v1::Request &Request;
  const Toolchain &Tools;
  /// Null only if checkRequest() objects.
  const Compiler *const Kind;
  /// They name the side files as those are called here.
  Words Arguments;
  /// As the command line gets it.
  std::string ModuleName;

private:
  bool isConfined() const { return !Task.no_sandbox() && !Task.is_users_own(); }

  Scratch Root;
  const std::filesystem::path Files = Root.path() / "files";
  std::map<std::string, std::string, std::less<>> Renames;
  Sandbox Limits;

  mutable std::mutex Mutex;
  PassNames Names;
  v1::Progress Progress;
};

} // namespace passblame

#endif
