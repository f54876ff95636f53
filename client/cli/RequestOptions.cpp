#include "client/cli/RequestOptions.h"

#include "client/base/Files.h"
#include "client/cli/CommandLine.h"
#include "client/inputs/command/ToolchainChoice.h"
#include "support/text/Strings.h"

namespace passblame {

absl::StatusOr<InputContext>
RequestOptions::makeContext(Connection &Service) const {
  v1::Request Template;
  if (WritesText)
    Template.add_arguments("-S");
  for (const std::string &Plugin : Plugins)
    Template.add_plugins(escapeIfBinary(std::filesystem::absolute(Plugin)));
  for (const std::string &Check : Checks)
    Template.add_checks(named<v1::Check>(Check));
  Template.mutable_metadata()->Add(Metadata.begin(), Metadata.end());
  Template.set_debug_info(named<v1::DebugInfo>(DebugInfo));
  Template.set_codegen(Codegen);
  Template.set_exhaustive(Exhaustive);
  Template.set_timeout_seconds(Timeout);
  Template.set_memory_limit_mib(MemoryLimit);
  InputContext Context{.Service = Service,
                       .Template = Template,
                       .Pipelines = Pipelines,
                       .Targets = Targets,
                       .Labels = {Labels.begin(), Labels.end()},
                       .NoCache = NoCache};
  for (const std::string &Llvm : Llvms) {
    ASSIGN_OR_RETURN(Context.Llvms.emplace_back(), resolveLlvm(Llvm, Service));
  }
  return Context;
}

Drafts RequestOptions::readInput(const InputContext &Context) const {
  UserInput In{.Files = Files, .Command = Command};
  if (!Lto.empty())
    In.Lto =
        Lto == "thin" ? UserInput::LtoKind::Thin : UserInput::LtoKind::Full;
  const InputKind &Kind = kindOf(In, Context);
  if (!Targets.empty() && Kind.HasOwnTarget)
    return absl::InvalidArgumentError("a compilation or a link has its own "
                                      "target, so it cannot go with --target");
  if (!Targets.empty() && Targets[0].find(',') != std::string::npos)
    return absl::InvalidArgumentError(
        "--target takes one triple here; sweep takes several");
  if (Lto.empty() && Command && !(Files.empty() && Pipelines.empty()))
    return absl::InvalidArgumentError(
        "give either a file with -p or a command after --, not both");
  if (Lto.empty() && !Command && Files.size() != 1)
    return absl::InvalidArgumentError(
        Files.empty()
            ? "name a module, or - for standard input, or paste a command "
              "after --"
            : "name one module; sweep takes many, and --lto those of a link");
  return Kind.Read(In, Context);
}

CLI::Validator CommandLine::positiveSeconds() {
  return {[](const std::string &Text) {
            return std::strtod(Text.c_str(), nullptr) > 0
                       ? ""
                       : "takes a number of seconds above zero";
          },
          ""};
}

CLI::Validator CommandLine::notEmpty() {
  return {[](const std::string &Text) {
            return Text.empty() ? "cannot be empty" : "";
          },
          ""};
}

void CommandLine::addInputOptions(CLI::App &Command) {
  Command.add_option(
      "FILE", Request.Files,
      "Text IR, bitcode or machine IR, or - for standard "
      "input; clang's crash script; the archive of lld --reproduce. Or paste "
      "`-- opt|llc|clang|ld.lld|rustc|cargo ARGS...`");
  Command
      .add_option(
          "--lto", Request.Lto,
          "Treat the files as the objects of a ThinLTO or full LTO link")
      ->check(CLI::IsMember({"thin", "full"}));
  Command
      .add_option_function<std::string>(
          "-p,--passes",
          [this](const std::string &Text) { Request.Pipelines = {Text}; },
          "The optimiser's pipeline (default: default<O2>)")
      ->type_name("PIPELINE");
  Command
      .add_option_function<std::string>(
          "--target",
          [this](const std::string &Text) { Request.Targets = {Text}; },
          "A target to use in place of the module's own")
      ->type_name("TRIPLE")
      ->check(notEmpty());
  addToolOptions(Command);
}

void CommandLine::addToolOptions(CLI::App &Command) {
  Command.add_flag("--codegen", Request.Codegen,
                   "Also run the code generator on the optimiser's output");
  addList(Command, "--llvm", Request.Llvms,
          "A toolchain, or the folder of any LLVM; check and sweep take "
          "several, as in 22,/opt/llvm")
      ->delimiter(',')
      ->type_name("NAME|DIR");
  addList(Command, "--load-pass-plugin", Request.Plugins,
          "A pass plugin to load")
      ->type_name("FILE");
}

void CommandLine::addLimitOptions(CLI::App &Command) {
  Command
      .add_option("--timeout", Request.Timeout,
                  "CPU time limit of one run (default: 300)")
      ->type_name("SECONDS")
      ->check(positiveSeconds());
  Command
      .add_option("--memory-limit", Request.MemoryLimit,
                  "Address space limit of one run (default: 4096 + 32 times "
                  "the module's size)")
      ->type_name("MIB")
      ->check(CLI::Range(16, 1 << 24).description(""));
}

void CommandLine::addLabelOption(CLI::App &Command, const char *Help) {
  Command
      .add_option_function<std::vector<std::string>>(
          "--label",
          [this](const std::vector<std::string> &Labels) {
            for (const std::string &Text : Labels) {
              auto Label = splitLabel(Text);
              if (!Label)
                throw CLI::ValidationError("--label", "takes NAME=VALUE");
              Request.Labels[Label->first] = Label->second;
            }
            Listing.mutable_filter()->mutable_labels()->insert(
                Request.Labels.begin(), Request.Labels.end());
          },
          Help)
      ->type_name("NAME=VALUE")
      ->transform(escapeIfBinary)
      ->allow_extra_args(false);
}

void CommandLine::addCheckOptions(CLI::App &Command) {
  addList(Command, "--checks", Request.Checks,
          "What to look for (default: verify,debug-variance)")
      ->delimiter(',')
      ->check(oneOf<v1::Check>());
  addList(Command, "--metadata", Request.Metadata,
          "The metadata that metadata-loss tracks: tbaa (the default), "
          "alias.scope, noalias, range, nonnull, prof")
      ->delimiter(',')
      ->type_name("KIND");
  Command
      .add_option("--debug-info", Request.DebugInfo,
                  "Where the run with debug info gets it from; auto uses the "
                  "module's own if it has any, or else debugify")
      ->check(oneOf<v1::DebugInfo>());
  addLimitOptions(Command);
  Command.add_flag("--exhaustive", Request.Exhaustive,
                   "Verify everything after every pass, changed or not");
  Command.add_flag("--no-cache", Request.NoCache,
                   "Run even if the result is cached");
  addLabelOption(Command);
}

} // namespace passblame
