#include "client/clang/Capture.h"

#include "client/Console.h"
#include "client/Files.h"
#include "client/Process.h"
#include "client/clang/Translate.h"

#include <cmath>
#include <fmt/format.h>

namespace passblame {

namespace fs = std::filesystem;

/// The one built against this very clang's LLVM, or else one of its version.
static absl::StatusOr<std::string> toolchainFor(const Compilation &Run,
                                                Connection &To) {
  ASSIGN_OR_RETURN(v1::ToolchainList All, To.listToolchains());
  std::string Major = Run.Version.substr(0, Run.Version.find('.')), Chosen;
  int Best = 0;
  for (const v1::Toolchain &Each : All.toolchains()) {
    if (!Each.version().starts_with(Major + "."))
      continue;
    int Rating = 1 + (Each.name() == Major) +
                 2 * (Each.version() == Run.Version) +
                 4 * (fs::path(Run.Words[0]).parent_path() == Each.bin_dir());
    if (Rating > Best)
      std::tie(Best, Chosen) = std::pair(Rating, Each.name());
  }
  if (Chosen.empty())
    return absl::FailedPreconditionError(fmt::format(
        "there is no worker for the LLVM of clang {}; ./bootstrap build --llvm "
        "{} builds one, and --llvm picks another",
        Run.Version, Major));
  return Chosen;
}

static std::string firstLines(const std::string &Log) {
  constexpr int Kept = 20;
  size_t End = 0;
  for (int Line = 0; Line < Kept && End != std::string::npos; ++Line)
    End = Log.find('\n', End + 1);
  return escapeIfBinary(shortened(Log.substr(0, End), 4000));
}

/// A pass that hangs in the replay hangs in clang too.
static Ending compile(const Compilation &Run, const std::string &More,
                      const fs::path &Folder, const RequestOptions &Options) {
  constexpr uint64_t UsualMib = 8192;
  return runToEnd(
      fmt::format("ulimit -c 0; ulimit -t {}; ulimit -v {}; "
                  "{} LLVM_DISABLE_SYMBOLIZATION=1 exec {} {}",
                  std::ceil(Options.Timeout) +
                      (More.find("-disable-llvm-passes") == std::string::npos
                           ? 0
                           : 600),
                  (UsualMib + Options.MemoryLimit) * 1024, FixedClock,
                  shellJoin(Run.Words), More),
      Folder);
}

absl::Status addImports(PastedCommand &Command, Connection &To) {
  v1::Request Request;
  Request.set_llvm(Command.Llvm);
  Request.mutable_module()->set_name(escapeIfBinary(Command.Input));
  Request.mutable_inquiry()->set_list_imports(true);
  Request.set_thin_index(escapeIfBinary(Command.ThinIndex));
  v1::File &Index = *Request.add_side_files();
  Index.set_name(Request.thin_index());
  ASSIGN_OR_RETURN(std::string Content, Command.read(Command.ThinIndex));
  RETURN_IF_ERROR(To.provide(Index, Content));
  std::string Nothing;
  ASSIGN_OR_RETURN(Connection::Trial Listed, To.tryOut(Request, &Nothing));
  RETURN_IF_ERROR(statusOf(Listed.Report));

  Command.SideFiles.push_back(Command.ThinIndex);
  // The worker says what is wrong with one that is not here.
  for (const std::string &Import : Listed.Report.imports())
    if (std::error_code Ignored; fs::exists(Command.Folder / Import, Ignored))
      Command.SideFiles.push_back(Import);
  return absl::OkStatus();
}

absl::StatusOr<PastedCommand>
captureCompilation(std::span<const std::string> Given, const fs::path &Folder,
                   const RequestOptions &Options, Connection &To) {
  Scratch Own;
  ASSIGN_OR_RETURN(Compilation Run, askDriver(Given, Folder, Own.path()));
  // Objects can be compared more closely than assembly.
  if (Run.Action == "-S" && !Options.KeepsOutput)
    Run.Action = "-emit-obj";
  PastedCommand Command = translate(Run);
  if (Command.Input == "-")
    return absl::UnimplementedError("clang has to read its source twice, so it "
                                    "cannot take standard input");
  Command.Folder = Folder;
  Command.Origin.set_command(
      escapeIfBinary(shellJoin({Given.begin(), Given.end()})));
  ASSIGN_OR_RETURN(Command.Llvm, Options.Llvms.empty() ? toolchainFor(Run, To)
                                                       : Options.Llvms[0]);

  std::string Output = Own.path() / "output";
  if (!Command.ThinIndex.empty()) {
    RETURN_IF_ERROR(addImports(Command, To));
  } else {
    Ending Parsed = compile(Run,
                            "-emit-llvm-bc -emit-llvm-uselists "
                            "-disable-llvm-passes -o " +
                                shellQuote(Output),
                            Folder, Options);
    if (Parsed.Status != 0)
      return absl::FailedPreconditionError(fmt::format(
          "the source does not compile:\n{}", firstLines(Parsed.Log)));
    ASSIGN_OR_RETURN(Command.Captured[Command.Input], readContent(Output));
  }
  if (!Options.ComparesReplay)
    return Command;

  Ending Whole = compile(Run, Run.Action + " -w -o " + shellQuote(Output),
                         Folder, Options);
  if (Whole.Status != 0) {
    // A stack dump has addresses and the name of the scratch folder.
    Command.Origin.set_failure(
        join({fmt::format("status {}", Whole.Status),
              firstLines(Whole.Log.substr(0, Whole.Log.find("PLEASE submit")))},
             "\n"));
    return Command;
  }
  Command.Origin.set_output("<what clang emits>");
  Command.SideFiles.push_back(Command.Origin.output());
  ASSIGN_OR_RETURN(Command.Captured[Command.Origin.output()],
                   readContent(Output));
  return Command;
}

} // namespace passblame
