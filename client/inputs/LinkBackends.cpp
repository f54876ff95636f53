#include "client/inputs/LinkBackends.h"

#include "client/base/Files.h"
#include "client/inputs/LtoLink.h"
#include "client/inputs/command/ResponseFiles.h"
#include "client/inputs/command/ToolchainChoice.h"
#include "support/process/Process.h"
#include "support/text/Views.h"

namespace passblame {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

/// lld writes its temporaries beside its inputs, so it gets copies in \p Work.
static absl::Status writeTemporaries(const Draft &Link, const Launch &Launcher,
                                     const fs::path &Work) {
  for (const auto &[Name, Content] : Link.Captured) {
    fs::create_directories((Work / Name).parent_path());
    RETURN_IF_ERROR(writeContent(Work / Name, Content));
  }
  Words Line(Link.Request.arguments().begin(), Link.Request.arguments().end());
  Line.insert(Line.end(), {"--save-temps=internalize", "--save-temps=import",
                           "--plugin-opt=emit-llvm",
                           "--lto-newpm-passes=no-op-module", "-o", "link"});
  RETURN_IF_ERROR(writeContent(Work / "arguments", responseFileOf(Line)));
  ProcessResult Linked = runToEnd(
      Launcher.shell(
          "ulimit -c 0; " +
          shellJoin({findProgram(Launcher.Words[0], Launcher), "@arguments"})),
      Work);
  if (Linked.Status != 0)
    return absl::FailedPreconditionError(
        "lld does not write the modules of its backends:\n" +
        shortened(Linked.Log, 4000));
  return absl::OkStatus();
}

static Draft backendOf(const Draft &Link, const std::string &Module,
                       bool IsThin) {
  std::string Level = "2", Pipeline;
  Words Options;
  const auto &All = Link.Request.arguments();
  for (int I = 0; I < All.size(); ++I) {
    // lld writes its options in either of its spellings.
    std::string_view Word = trimmed(All[I], "-");
    if (consume(Word, "lto-O") || consume(Word, "plugin-opt=O"))
      Level = Word;
    else if (consume(Word, "lto-newpm-passes="))
      Pipeline = Word;
    else if (consume(Word, "plugin-opt=mcpu="))
      Options.push_back("-mcpu=" + std::string(Word));
    else if (consume(Word, "plugin-opt=-") || consume(Word, "mllvm=-"))
      Options.push_back("-" + std::string(Word));
    else if (Word == "mllvm" && I + 1 < All.size())
      Options.push_back(All[++I]);
  }
  if (Pipeline.empty())
    Pipeline = (IsThin ? "thinlto<O" : "lto<O") + Level + ">";
  Draft Backend = ltoBackend(Module, Pipeline);
  Backend.Request.mutable_arguments()->Add(Options.begin(), Options.end());
  *Backend.Request.mutable_plugins() = Link.Request.plugins();
  Backend.Folder = Link.Folder;
  return Backend;
}

Drafts readLinkBackends(const Words &Command, const std::string &Only,
                        const InputContext &Context) {
  ASSIGN_OR_RETURN(Launch Launcher, readLaunch(Command));
  ASSIGN_OR_RETURN(std::string Llvm, toolchainFor(Launcher.Words[0], Launcher,
                                                  "", Context.Service));
  ASSIGN_OR_RETURN(std::vector<Draft> Links,
                   LinkCommand.Read({.Command = Command}, Context));
  Scratch Work;
  RETURN_IF_ERROR(writeTemporaries(Links[0], Launcher, Work.path()));

  std::vector<Draft> Backends;
  for (const fs::path &File : fs::recursive_directory_iterator(Work.path())) {
    std::string Name = File.filename();
    bool IsThin = Name.ends_with(".3.import.bc");
    std::string Module(IsThin ? before(Name, ".3.import.bc") : "ld-temp.o");
    if ((!IsThin && Name != "link.0.2.internalize.bc") ||
        (!Only.empty() && Module != fs::path(Only).filename()))
      continue;
    Draft &Next = Backends.emplace_back(backendOf(Links[0], Module, IsThin));
    Next.Request.set_llvm(Llvm);
    ASSIGN_OR_RETURN(Next.Captured[Module], readContent(File));
  }
  if (Backends.empty())
    return absl::FailedPreconditionError("lld wrote no module to check");
  std::ranges::sort(Backends, {}, &Draft::Module);
  return Backends;
}

} // namespace passblame
