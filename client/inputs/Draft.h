// A draft is a request whose files are still on this machine.

#ifndef PASSBLAME_CLIENT_INPUTS_DRAFT_H
#define PASSBLAME_CLIENT_INPUTS_DRAFT_H

#include "client/connection/Connection.h"
#include "support/process/Scratch.h"

#include <filesystem>
#include <map>
#include <optional>
#include <vector>

namespace passblame {

struct Draft {
  /// The part of the request that the input decides: the tool, its arguments,
  /// the LLVM and so on. Names are as typed, and need not be UTF-8 yet.
  v1::Request Request;
  /// The name of the module, or "-" for standard input.
  std::string Module = "-";
  /// What the report calls it, if that is not its name.
  std::string Title;
  /// The files that the request needs besides those that its arguments name.
  std::vector<std::string> SideFiles;
  /// The content of the files that exist only in memory, by name.
  std::map<std::string, std::string> Captured;
  /// The files that the service has already, by name. They cannot be read.
  std::map<std::string, v1::File> Stored;
  /// The other names are relative to this folder, which may be empty.
  std::filesystem::path Folder;
  /// The files that Request.place needs, if they are temporary.
  std::shared_ptr<Scratch> Keeps;
  /// If set, it makes the draft to go on with if this one's replay turns out
  /// not to match the compiler.
  std::function<absl::StatusOr<Draft>()> Fallback;

  // Only the inputs of a sweep set the fields below.

  /// If set, the module is the output of the draft with this earlier index.
  std::optional<size_t> Source;
  /// If set, there is no request. The sweep lists CommandLine as not checked,
  /// with this verdict and Reason.
  v1::Verdict Verdict = v1::VERDICT_UNSPECIFIED;
  std::string Reason, CommandLine;
  /// If set, there is no request either, as this job has its answer.
  std::string JobId;
  /// For a step of a build. With it, the verdict may be clean.
  v1::Coverage Coverage = v1::COVERAGE_UNSPECIFIED;

  static Draft forTool(v1::Tool Tool, const std::string &Module,
                       const std::vector<std::string> &Arguments);
  static Draft unchecked(v1::Verdict Verdict, const std::string &Reason,
                         const std::string &CommandLine = "");

  /// Returns the content of the module or of a side file.
  absl::StatusOr<std::string> read(const std::string &Name) const;
  /// Makes it compile for \p Triple, whatever target its arguments name.
  void retarget(const std::string &Triple);

  /// Returns \p Template, completed with this draft. It has no side files yet,
  /// and its module has only a name.
  v1::Request complete(const v1::Request &Template) const;
  /// Uploads the side files, and adds them to \p Completed.
  absl::Status uploadSideFiles(v1::Request &Completed,
                               Connection &Service) const;
};

/// Uploads the files of the drafts of one input. It reads a module only once,
/// however many drafts have it, because it may come from a pipe.
class Uploader {
public:
  explicit Uploader(Connection &Service) : Service(Service) {}

  /// Uploads the files of \p From, and records their hashes in \p Completed.
  absl::Status upload(const Draft &From, v1::Request &Completed);
  /// Returns the whole request for \p From, and uploads its files.
  absl::StatusOr<v1::Request> prepare(const Draft &From,
                                      const v1::Request &Template);

private:
  Connection &Service;
  std::map<std::string, v1::File> Modules;
};

} // namespace passblame

#endif
