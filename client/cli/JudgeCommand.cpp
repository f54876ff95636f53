// passblame judge

#include "client/cli/CommandLine.h"
#include "support/process/Interruption.h"
#include "support/text/Strings.h"

namespace passblame {

static Exit judge(Console &UI, const RequestOptions &Options) {
  if (Options.Llvms.size() > 1)
    return absl::InvalidArgumentError("judge takes one LLVM");
  ASSIGN_OR_RETURN(Connection * Service, UI.connect(IfNoDatabase::Create));
  ASSIGN_OR_RETURN(InputContext Context, Options.makeContext(*Service));
  Context.Template.add_checks(v1::CHECK_WRONG_CODE);

  Draft Pair = Draft::forTool(v1::TOOL_OPT, Options.Files[0], {});
  Pair.Request.mutable_edit();
  if (Options.Files.size() == 2) {
    // The sandbox knows a side file by a plain name.
    std::string Name =
        Options.Files[1] == "-" ? "<stdin>" : escapeIfBinary(Options.Files[1]);
    ASSIGN_OR_RETURN(std::string After, Pair.read(Options.Files[1]));
    Pair.Captured[Name] = std::move(After);
    Pair.SideFiles.push_back(Name);
    Pair.Request.mutable_edit()->set_after(Name);
  }
  v1::SubmitRequest Submission;
  Submission.set_no_cache(Context.NoCache);
  *Submission.mutable_labels() = Context.Labels;
  ASSIGN_OR_RETURN(*Submission.mutable_request(),
                   Uploader(*Service).prepare(Context.forEachLlvm({Pair})[0],
                                              Context.Template));
  ASSIGN_OR_RETURN(v1::Job Started, Service->submit(Submission));
  ASSIGN_OR_RETURN(v1::Job Done, UI.await(Started, /*OwnsIt=*/true));
  return wasInterrupted() ? ExitInterrupted : UI.printResult(Done.report());
}

void CommandLine::addJudgeCommand() {
  CLI::App &Command = add(
      "judge", "Look for an input on which a change to IR is wrong",
      "judge fold.ll              # it defines @src and @tgt\n"
      "  passblame judge before.ll after.ll",
      [this] { return judge(UI, Request); }, Formats::All);
  Command
      .add_option(
          "FILE", Request.Files,
          "A module with @src and @tgt, or two modules: before and after")
      ->required()
      ->expected(1, 2);
  addList(Command, "--llvm", Request.Llvms,
          "The toolchain whose worker reads the IR")
      ->type_name("NAME");
  addLimitOptions(Command);
  Command.add_flag("--no-cache", Request.NoCache,
                   "Run even if the result is cached");
  addLabelOption(Command);
}

} // namespace passblame
