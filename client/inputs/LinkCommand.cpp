// A pasted ld.lld command. That lld packs the link's files, as for a bug
// report.

#include "client/base/Files.h"
#include "client/inputs/LinkArchive.h"
#include "client/inputs/command/ResponseFiles.h"
#include "client/inputs/command/ToolchainChoice.h"
#include "support/process/Process.h"
#include "support/text/Views.h"

#include <re2/re2.h>

namespace passblame {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

/// Removes the last argument that ends in \p Suffix. lld respells some options.
static void removeLast(v1::Request &Request, std::string_view Suffix) {
  auto &All = *Request.mutable_arguments();
  auto Last =
      std::find_if(All.rbegin(), All.rend(), [&](const std::string &Word) {
        return Word.ends_with(Suffix);
      });
  if (Last != All.rend())
    All.erase(std::next(Last).base());
}

/// Plugins are no part of the archive, and stay where they are.
static Words takePlugins(Words &Arguments) {
  Words Plugins;
  std::erase_if(Arguments, [&](std::string_view Word) {
    bool IsPlugin = consume(Word, "--load-pass-plugin=");
    if (IsPlugin)
      Plugins.emplace_back(Word);
    return IsPlugin;
  });
  return Plugins;
}

/// lld has many options that write a file, so it may write only in \p Work.
static ProcessResult runReadOnly(const std::string &Line,
                                 const fs::path &Folder, const Scratch &Work,
                                 const Connection &Service) {
  const Confinement ReadsAll{{"/"}};
  Process Running("cd " + shellQuote(Folder) + " && " + Line,
                  {Work.path(), Service.hasSandbox() ? &ReadsAll : nullptr});
  return {Running.wait(), Running.log(INT32_MAX)};
}

static bool isLinkCommand(const UserInput &In, const InputContext &) {
  return RE2::FullMatch(programName(In), R"(ld\.lld(-[\d.]+)?)");
}

static Drafts readLinkCommand(const UserInput &In,
                              const InputContext &Context) {
  ASSIGN_OR_RETURN(Launch Launcher, readLaunch(*In.Command));
  std::string Program = findProgram(Launcher.Words[0], Launcher);
  if (Program.empty())
    return absl::FailedPreconditionError("there is no program " +
                                         Launcher.Words[0]);
  ASSIGN_OR_RETURN(Words Line,
                   expandResponseFiles(Launcher.Words, Launcher.Folder));
  if (std::ranges::any_of(Line, [](const auto &Word) {
        return contains(Word, "thinlto-index-only");
      }))
    return absl::InvalidArgumentError("with --thinlto-index-only, lld runs no "
                                      "pass; paste the command of a backend");
  dropLinkOutputs(Line);
  Words Plugins = takePlugins(Line);

  // With these two options it reads all its files, and runs next to no pass.
  Scratch Work;
  std::string Archive = Work.path() / "link.tar",
              Response = Work.path() / "arguments";
  Line.insert(Line.end(),
              {"--lto-O0", "--plugin-opt=emit-llvm", "--reproduce=" + Archive,
               "-o", Work.path() / "output"});
  RETURN_IF_ERROR(
      writeContent(Response, responseFileOf(std::span(Line).subspan(1))));
  ProcessResult Packed = runReadOnly(
      Launcher.shell("ulimit -c 0; " + shellJoin({Program, "@" + Response})),
      fs::absolute(Launcher.Folder / "."), Work, Context.Service);
  std::string Version;
  absl::StatusOr<Draft> Link = readLinkArchive(Archive, Version);
  if (!Link.ok() || contains(Packed.Log, "error: cannot open") ||
      contains(Packed.Log, "error: unable to find"))
    return absl::FailedPreconditionError("lld refuses the command:\n" +
                                         shortened(Packed.Log, 4000));

  removeLast(Link->Request, "emit-llvm");
  removeLast(Link->Request, "-lto-O0");
  Link->Title = "the link";
  Link->Folder = Launcher.Folder;
  Link->Request.mutable_plugins()->Assign(Plugins.begin(), Plugins.end());
  Link->Request.mutable_origin()->set_command(
      escapeIfBinary(shellJoin(*In.Command)));
  return forEachLinker(*std::move(Link), Program, Launcher, Context);
}

const InputKind LinkCommand{isLinkCommand, readLinkCommand,
                            /*HasOwnTarget=*/true};

} // namespace passblame
