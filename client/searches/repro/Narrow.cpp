#include "client/searches/repro/Narrow.h"

#include "support/repro/Commands.h"

#include <fmt/format.h>

namespace passblame {

std::vector<size_t> startsBefore(size_t Last) {
  std::vector<size_t> Starts{Last};
  for (size_t Back = 1; Starts.back() > 0; Back *= 2)
    Starts.push_back(Last - std::min(Back, Last));
  return Starts;
}

/// A compiler cannot be told to run only some of its passes, but it can skip
/// those that would hide a break.
static std::optional<ReproCase> wholeCompilation(CaseRunner &Runner,
                                                 ReproCase Whole,
                                                 const v1::Finding &Finding) {
  Whole.Spec.clear_bisect_limit();
  if (Runner.stockToolsShow(Whole))
    return Whole;
  Whole.Spec.set_bisect_limit(Finding.opt_bisect_limit());
  if (Finding.has_opt_bisect_limit() && Runner.stockToolsShow(Whole))
    return Whole;
  return std::nullopt;
}

Narrowed narrow(CaseRunner &Runner, const ReproCase &Whole,
                const v1::Finding &Finding) {
  if (!Runner.Context.compiler().empty())
    return wholeCompilation(Runner, Whole, Finding);
  Narrowed Found = Runner.Context.isInOpt() ? narrowOpt(Runner, Whole, Finding)
                                            : narrowLlc(Runner, Whole, Finding);
  if (Found.ok() && !*Found && Runner.stockToolsShow(Whole))
    return Whole;
  return Found;
}

/// llc works function by function, and each try on a large module is slow. So
/// this leaves only the guilty function in \p Whole, if that still fails.
static Narrowed extract(CaseRunner &Runner, ReproCase &Whole) {
  constexpr size_t Large = 100'000;
  const std::string &Function = Runner.Context.Finding.function();
  if (Runner.Context.isInOpt() || Whole.isMachineIR() || Function.empty() ||
      !Runner.Context.compiler().empty() || Whole.Input.size() < Large)
    return std::nullopt;
  std::optional<std::string> Text =
      Runner.pipeThrough(extractCommand(Function), Whole);
  if (!Text)
    return std::nullopt;
  ReproCase Part{Whole.Spec};
  Part.setInput(std::move(*Text));
  ASSIGN_OR_RETURN(std::optional<v1::Finding> Again,
                   Runner.findWithWorker(Part));
  if (!Again)
    return std::nullopt;
  ASSIGN_OR_RETURN(std::optional<ReproCase> Found,
                   narrow(Runner, Part, *Again));
  if (Found)
    Whole = std::move(Part);
  return Found;
}

absl::StatusOr<ReproCase> isolate(CaseRunner &Runner, ReproCase &Whole) {
  ASSIGN_OR_RETURN(std::optional<ReproCase> Found, extract(Runner, Whole));
  if (Found)
    return *Found;
  ASSIGN_OR_RETURN(Found, narrow(Runner, Whole, Runner.Context.Finding));
  if (Found)
    return *Found;
  // Even printing a module and reading it back can lose what a bug needs.
  ASSIGN_OR_RETURN(Found, Runner.originalCase());
  if (Found && Runner.stockToolsShow(*Found))
    return *Found;
  return absl::UnknownError(fmt::format(
      "the tools in {} do not show this finding of LLVM {}, not even with the "
      "whole pipeline; was that LLVM rebuilt?{}{}",
      Runner.Context.Tools, Runner.Context.Report.llvm_version(),
      Runner.lastLog().empty() ? "" : " They printed:\n", Runner.lastLog()));
}

} // namespace passblame
