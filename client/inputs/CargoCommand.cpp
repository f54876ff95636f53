// A pasted cargo command. It is run in a temporary target folder, with a
// wrapper that notes each rustc command. Those are then checked as if they were
// pasted.

#include "client/base/Files.h"
#include "client/inputs/OtherCommand.h"
#include "support/process/Process.h"
#include "support/text/Views.h"

#include <cmath>
#include <fmt/format.h>

namespace passblame {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

/// Each call gets a folder. Its files have a NUL after each entry.
static constexpr const char *Wrapper = R"sh(#!/bin/sh
call=$(mktemp -d "$(dirname -- "$0")/calls/XXXXXX") || exit
printf '%s\0' "$PWD" "$@" >"$call/command"
# The pipes of cargo's job server are gone with it.
env -0 -u CARGO_MAKEFLAGS -u RUSTC_WRAPPER >"$call/environment"
ulimit -c 0
ulimit -t {}
"$@"
status=$?
[ $status = 0 ] || echo "status $status" >"$call/failure"
exit $status
)sh";

static Words readEntries(const fs::path &File) {
  std::string Content = readContent(File).value_or("");
  Words Entries;
  for (std::string_view Rest = Content; !Rest.empty();
       Rest = after(Rest, {"\0", 1}))
    Entries.emplace_back(before(Rest, {"\0", 1}));
  return Entries;
}

static absl::StatusOr<ProcessResult> runCargo(const Launch &Launcher,
                                              const fs::path &Work,
                                              const v1::Request &Template) {
  for (const std::string &Word : Launcher.Words)
    if (Word.starts_with("--target-dir"))
      return absl::InvalidArgumentError("passblame builds in a target folder "
                                        "of its own; leave out --target-dir");
  auto Verb = Launcher.Words.begin() + 1;
  while (Verb != Launcher.Words.end() &&
         (startsWithAny(*Verb, {"+", "-"}) ||
          isAnyOf(Verb[-1], {"--color", "--config", "-Z", "-C"})))
    ++Verb;
  if (Verb == Launcher.Words.end() || !isAnyOf(*Verb, {"build", "b", "rustc"}))
    return absl::InvalidArgumentError("passblame takes `cargo build` and "
                                      "`cargo rustc`; for tests, add --tests");

  // The limit is for the passes, and a pass that hangs would hang cargo.
  constexpr double FrontEndSeconds = 60;
  fs::create_directory(Work / "calls");
  RETURN_IF_ERROR(writeContent(
      Work / "wrapper",
      fmt::format(Wrapper, std::ceil(timeoutOf(Template) + FrontEndSeconds))));
  fs::permissions(Work / "wrapper", fs::perms::owner_all);
  return runToEnd(Launcher.shell(fmt::format(
                      "RUSTC_WRAPPER={0} CARGO_TARGET_DIR={1} "
                      "CARGO_BUILD_BUILD_DIR={1} exec {2}",
                      shellQuote(Work / "wrapper"), shellQuote(Work / "target"),
                      shellJoin(Launcher.Words))),
                  Launcher.Folder);
}

static bool isCargoCommand(const UserInput &In, const InputContext &) {
  return programName(In) == "cargo";
}

static Drafts readCargoCommand(const UserInput &In,
                               const InputContext &Context) {
  if (!Context.Llvms.empty())
    return absl::InvalidArgumentError(
        "cargo chooses its own rustc, so it cannot go with --llvm; write "
        "`cargo +NAME` or set RUSTC");
  ASSIGN_OR_RETURN(Launch Launcher, readLaunch(*In.Command));
  auto Work = std::make_shared<Scratch>();
  ASSIGN_OR_RETURN(ProcessResult Built,
                   runCargo(Launcher, Work->path(), Context.Template));

  std::vector<Draft> Crates;
  for (const fs::path &Call : fs::directory_iterator(Work->path() / "calls")) {
    Words Line = readEntries(Call / "command");
    std::string Failure = readContent(Call / "failure").value_or("");
    // cargo and build scripts also ask rustc questions. Once the build has
    // failed, only the crates that fail are of interest.
    bool IsCrate = std::ranges::count(Line, "--error-format=json");
    if (!IsCrate || (Built.Status != 0 && Failure.empty()))
      continue;
    Launch Rustc{{Line.begin() + 1, Line.end()}, Launcher.Environment, Line[0]};
    ASSIGN_OR_RETURN(Draft Crate, draftInPlace(Rustc, "", Context.Service));
    Crate.Request.mutable_place()->set_environment_file(Call / "environment");
    Crate.Request.mutable_origin()->set_failure(std::string(trimmed(Failure)));
    Crate.Request.mutable_origin()->set_command(
        escapeIfBinary(shellJoin(*In.Command)));
    Crate.Keeps = Work;
    Crates.push_back(std::move(Crate));
  }
  if (Crates.empty()) {
    constexpr size_t MaxSize = 4000;
    return absl::FailedPreconditionError(
        "there is no rustc command to check, as cargo ran none or failed "
        "elsewhere; it says:\n" +
        Built.Log.substr(Built.Log.size() -
                         std::min(MaxSize, Built.Log.size())));
  }
  std::ranges::sort(Crates, {}, &Draft::Title);
  return Crates;
}

const InputKind CargoCommand{isCargoCommand, readCargoCommand,
                             /*HasOwnTarget=*/true};

} // namespace passblame
