#include "client/inputs/ClangCommand.h"

#include "client/base/Files.h"
#include "client/base/Output.h"
#include "client/inputs/LtoLink.h"
#include "client/inputs/clang/EarlierCapture.h"
#include "client/inputs/clang/FrontEnd.h"
#include "client/inputs/clang/Pipelines.h"
#include "client/inputs/clang/StockDraft.h"
#include "client/inputs/clang/Translate.h"
#include "client/inputs/command/ToolchainChoice.h"
#include "support/Findings.h"
#include "support/process/Scratch.h"
#include "support/text/Reasons.h"

#include <algorithm>
#include <unistd.h>

namespace passblame {

namespace fs = std::filesystem;

static bool canEmitObjects(const Compilation &Run) {
  return std::ranges::none_of(Run.Words, [](const std::string &Word) {
    return Word.starts_with("nvptx") || Word.starts_with("xcore");
  });
}

/// An object for Windows may hold the time and the command line, in which no
/// replay could match it.
static void makeRepeatable(Compilation &Run) {
  std::erase(Run.Words, "-mincremental-linker-compatible");
  constexpr const char *NoCommandLine = "-gno-codeview-command-line";
  if (std::ranges::count(Run.Words, "-gcodeview") &&
      runToEnd(Run.Launcher.shell(shellJoin({Run.Words[0], "-cc1", "--help"})),
               Run.Launcher.Folder)
              .Log.find(NoCommandLine) != std::string::npos)
    Run.Words.insert(Run.Words.begin() + 2, NoCommandLine);
}

namespace {

/// Makes the drafts of one clang command.
class Capture {
public:
  Capture(const ClangInput &In, const InputContext &Context)
      : In(In), Context(Context) {}

  /// \p Llvms are workers, or toolchains without a clang. The pasted clang is
  /// the front end for them.
  Drafts forOthers(const std::vector<std::string> &Llvms) {
    RETURN_IF_ERROR(askClang(""));
    ASSIGN_OR_RETURN(Draft Replay, runClang(Llvms[0]));
    InputContext OnlyThese = Context;
    OnlyThese.Llvms = Llvms;
    RETURN_IF_ERROR(addDifference(Replay, OnlyThese));
    return OnlyThese.forEachLlvm({Replay});
  }

  /// The toolchain's clang takes the place of the pasted one.
  absl::StatusOr<Draft> forStock(const v1::Toolchain &Stock) {
    std::string Clang = Stock.bin_dir() + "/clang";
    // A daemon's clang may not be on this machine.
    RETURN_IF_ERROR(askClang(isOwnCompiler(Stock.name()) ? Clang : ""));
    ASSIGN_OR_RETURN(Draft Replay, runClang(Stock.name()));
    return forStockEngine(std::move(Replay), Run, Stock.name());
  }

  /// A worker that has its LLVM replays it, if it can. Else that clang does.
  /// \p Program takes the place of the pasted one, unless it is empty.
  absl::StatusOr<Draft> forClang(const std::string &Program = "") {
    RETURN_IF_ERROR(askClang(Program));
    ASSIGN_OR_RETURN(std::string Llvm, toolchainFor(Run.Words[0], Run.Launcher,
                                                    "", Context.Service));
    ASSIGN_OR_RETURN(v1::Toolchain Chosen, Context.Service.findToolchain(Llvm));
    ASSIGN_OR_RETURN(Draft Replay, runClang(Llvm));
    if (Chosen.engine() == v1::ENGINE_STOCK)
      return forStockEngine(std::move(Replay), Run, Llvm);

    RETURN_IF_ERROR(addDifference(Replay, Context));
    if (!Replay.Request.thin_index().empty() || needsWorker(Context.Template))
      return Replay;
    auto Fallback = [Replay, Run = Run,
                     &Service = Context.Service]() -> absl::StatusOr<Draft> {
      ASSIGN_OR_RETURN(
          v1::Toolchain Stock,
          stockToolchainFor(findProgram(Run.Words[0], Run.Launcher),
                            Run.Launcher, Service));
      return forStockEngine(Replay, Run, Stock.name());
    };
    if (!Replay.Request.origin().difference().empty())
      return Fallback();
    Replay.Fallback = Fallback;
    return Replay;
  }

private:
  static bool needsWorker(const v1::Request &Template) {
    return Template.exhaustive() ||
           std::ranges::any_of(Template.checks(), [](int Check) {
             return Check != v1::CHECK_VERIFY &&
                    Check != v1::CHECK_WRONG_CODE &&
                    Check != v1::CHECK_DEBUG_VARIANCE;
           });
  }

  /// \p Program takes the place of the pasted clang, unless it is empty.
  absl::Status askClang(const std::string &Program) {
    std::vector<std::string> Command = In.Command;
    if (absl::StatusOr<Launch> Read = readLaunch(Command);
        Read.ok() && !Program.empty()) {
      auto Pasted = Command.end() - std::ssize(Read->Words);
      bool IsForCxx =
          Pasted->find("++") != std::string::npos && Pasted[1] != "-cc1";
      *Pasted = Program;
      if (IsForCxx)
        Command.insert(Pasted + 1, "--driver-mode=g++");
    }
    ASSIGN_OR_RETURN(Run, askDriver(Command, In.Folder, Work.path()));
    // Objects can be compared more closely than assembly.
    if (Run.Action == "-S" && !Context.Template.keep_output() &&
        canEmitObjects(Run))
      Run.Action = "-emit-obj";
    makeRepeatable(Run);
    if (In.Readable && Context.Service.hasSandbox())
      RETURN_IF_ERROR(confine());
    return absl::OkStatus();
  }

  absl::Status confine() {
    std::vector<std::string> Programs{findProgram(Run.Words[0], Run.Launcher)};
    Programs.insert(Programs.end(), Context.Template.plugins().begin(),
                    Context.Template.plugins().end());
    try {
      Run.Limits = confinementFor(Programs);
    } catch (const std::system_error &Failure) {
      return absl::UnavailableError(describe(
          makeReason(v1::REASON_NO_LANDLOCK, {{"detail", Failure.what()}})));
    }
    // Such as the lists of what sanitizers ignore.
    Run.Limits->Readable.push_back(fs::path(Programs[0]).parent_path() /
                                   "../lib/clang");
    Run.Limits->Readable.insert(Run.Limits->Readable.end(),
                                In.Readable->begin(), In.Readable->end());
    Run.Writable = Work.path();
    return absl::OkStatus();
  }

  absl::StatusOr<Draft> runClang(const std::string &Llvm) {
    Draft Replay = translate(Run);
    if (Replay.Module == "-")
      return absl::UnimplementedError(
          "clang has to read its source twice, so it "
          "cannot take standard input");
    Replay.Folder = Run.Launcher.Folder;
    // For a source that is IR, clang lists no dependencies.
    RETURN_IF_ERROR(checkInput(Replay.Folder / Replay.Module));
    Replay.Request.set_llvm(Llvm);
    Replay.Request.set_is_confined(In.Readable.has_value());
    Replay.Request.mutable_origin()->set_command(
        escapeIfBinary(shellJoin(In.Command)));

    std::string Output = Work.path() / "output";
    std::optional<EarlierCapture> Earlier;
    if (Context.Corpus && Context.ComparesReplay &&
        Replay.Request.thin_index().empty())
      Earlier.emplace(Run, Work.path() / "sources", Context.Template);
    if (Earlier && !Context.NoCache &&
        Earlier->restore(Replay, Context.Service))
      return Replay;
    if (Replay.Request.thin_index().empty()) {
      ASSIGN_OR_RETURN(Replay.Captured[Replay.Module],
                       runFrontEnd(Run, Output, Context.Template));
    }
    if (Context.ComparesReplay)
      RETURN_IF_ERROR(
          addClangsResult(withPlugins(), Output, Context.Template, Replay));
    if (Earlier)
      Earlier->save(Replay);
    return Replay;
  }

  /// A script names no plugins, and gets those that the user has named.
  Compilation withPlugins() const {
    Compilation Whole = Run;
    for (const std::string &Plugin : Context.Template.plugins())
      if (In.Readable)
        Whole.Words.insert(Whole.Words.end(),
                           {"-load", Plugin, "-fpass-plugin=" + Plugin});
    return Whole;
  }

  absl::Status addDifference(Draft &Replay, const InputContext &For) const {
    if (!Replay.Request.thin_index().empty())
      return addThinLtoImports(Replay, For.Service);
    ASSIGN_OR_RETURN(*Replay.Request.mutable_origin()->mutable_difference(),
                     comparePipelines(withPlugins(), Replay, For));
    return absl::OkStatus();
  }

  const ClangInput &In;
  const InputContext &Context;
  Scratch Work;
  Compilation Run;
};

} // namespace

/// Empty if this machine has no clang for the LLVM of \p Worker.
static std::string clangOf(const v1::Toolchain &Worker,
                           const Connection &Service) {
  // A daemon elsewhere does not get to choose a path.
  if (std::string Beside = Worker.bin_dir() + "/clang";
      Service.isLocal() && access(Beside.c_str(), X_OK) == 0)
    return Beside;
  return findProgram("clang-" + majorOf(Worker.version()), {});
}

Drafts captureCompilation(const ClangInput &In, const InputContext &Context) {
  if (Context.Llvms.empty()) {
    ASSIGN_OR_RETURN(Draft Only, Capture(In, Context).forClang());
    return std::vector{std::move(Only)};
  }
  std::map<std::string, Draft> ByLlvm;
  std::vector<std::string> Others;
  for (const std::string &Name : Context.Llvms) {
    ASSIGN_OR_RETURN(v1::Toolchain Llvm, Context.Service.findToolchain(Name));
    if (std::ranges::count(Llvm.programs(), "clang")) {
      ASSIGN_OR_RETURN(ByLlvm[Name], Capture(In, Context).forStock(Llvm));
    } else if (std::string Own =
                   Context.UsesOwnClang ? clangOf(Llvm, Context.Service) : "";
               !Own.empty()) {
      ASSIGN_OR_RETURN(ByLlvm[Name], Capture(In, Context).forClang(Own));
    } else {
      Others.push_back(Name);
    }
  }
  if (!Others.empty()) {
    ASSIGN_OR_RETURN(std::vector<Draft> Replays,
                     Capture(In, Context).forOthers(Others));
    for (Draft &Each : Replays)
      ByLlvm[Each.Request.llvm()] = Each;
  }
  std::vector<Draft> All;
  All.reserve(Context.Llvms.size());
  for (const std::string &Name : Context.Llvms)
    All.push_back(ByLlvm[Name]);
  return All;
}

Drafts readClangInput(const ClangInput &In, const InputContext &Context) {
  Drafts Captured = captureCompilation(In, Context);
  if (absl::IsUnimplemented(Captured.status()))
    return absl::InvalidArgumentError(Captured.status().message());
  return Captured;
}

static bool isClangCommand(const UserInput &In, const InputContext &) {
  return In.Command && mayBeClang(*In.Command);
}

static Drafts readClangCommand(const UserInput &In,
                               const InputContext &Context) {
  return readClangInput({*In.Command}, Context);
}

const InputKind ClangCommand{isClangCommand, readClangCommand,
                             /*HasOwnTarget=*/true};

} // namespace passblame
