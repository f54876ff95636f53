#include "client/searches/repro/StoredCase.h"

#include "support/text/Strings.h"

#include <fmt/format.h>

namespace passblame {

absl::Status checkConsent(const ReproContext &Context) {
  if (!Context.Safe.MissingPlugins.empty())
    return absl::InvalidArgumentError(fmt::format(
        "the finding needs the plugin {}, and repro loads only what "
        "you name; add --load-pass-plugin with the path of your copy",
        oneLine(Context.Safe.MissingPlugins[0])));
  if (std::optional<ToolOption> Option = Context.findUnsafe({Context.Whole}))
    return absl::InvalidArgumentError(fmt::format(
        "the finding has a pass that could run or write something, in {}; "
        "if you trust it, add --keep-option {}",
        shortened(Option->Words[0], 200), Option->Name));
  return absl::OkStatus();
}

v1::Request requestFor(const ReproContext &Context, const ReproCase &Case) {
  v1::Request Request;
  Request.mutable_module()->set_name(Case.inputName());
  Request.set_tool(Context.Finding.stage());
  Request.set_llvm(Context.request().llvm());
  Request.set_is_confined(true);
  Request.set_timeout_seconds(Context.request().timeout_seconds());
  Request.set_memory_limit_mib(Context.request().memory_limit_mib());
  Request.set_exhaustive(Context.request().exhaustive());
  if (!Context.compiler().empty()) {
    Request.set_tool(v1::TOOL_OPT);
    Request.set_compiler(Context.compiler());
    Request.set_codegen(Context.request().codegen());
    Request.mutable_origin();
  }
  if (Context.request().has_tuning())
    *Request.mutable_tuning() = Context.request().tuning();
  *Request.mutable_plugins() = Context.request().plugins();
  Request.mutable_side_files()->Assign(Context.SideFiles.begin(),
                                       Context.SideFiles.end());
  for (const auto &Words : {Context.Flags, Case.passOptions()})
    Request.mutable_arguments()->Add(Words.begin(), Words.end());

  bool ComparesRuns = Context.isVariance() ||
                      Context.Finding.kind() == v1::FINDING_KIND_NONDETERMINISM;
  if (Context.Finding.has_counterexample())
    Request.add_checks(v1::CHECK_WRONG_CODE);
  else
    Request.add_checks(ComparesRuns ? v1::CHECK_DEBUG_VARIANCE
                                    : v1::CHECK_VERIFY);
  if (Context.isVariance())
    Request.set_debug_info(v1::DEBUG_INFO_ORIGINAL);
  return Request;
}

std::string describeLeftOut(const ReproContext &Context) {
  return fmt::format("{} could run, load or write something, and is left out; "
                     "--keep-option NAME keeps an option",
                     shortened(join(Context.Safe.LeftOut), 400));
}

v1::Request readingText(v1::Request Request) {
  // With this option, LLVM refuses to read text.
  auto &Arguments = *Request.mutable_arguments();
  Arguments.erase(
      std::remove(Arguments.begin(), Arguments.end(), "-discard-value-names"),
      Arguments.end());
  return Request;
}

} // namespace passblame
