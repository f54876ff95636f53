#include "pipelines/blame/failures/Failures.h"

#include "pipelines/blame/failures/Confirm.h"
#include "support/text/EnumNames.h"

namespace passblame {

/// The failures that earlier broken code cannot have caused.
static std::vector<v1::Failure>
independentFailures(const v1::RunResult &Result) {
  std::vector<v1::Failure> Kept;
  for (const v1::Failure &Failed : Result.failures()) {
    const std::string &Function = Failed.finding().function();
    auto MayBeCause = [&](const v1::Failure &Earlier) {
      return isBrokenIR(Earlier) || Function.empty() ||
             Earlier.finding().function() == Function;
    };
    if (std::ranges::none_of(Kept, MayBeCause))
      Kept.push_back(Failed);
  }
  return Kept;
}

static bool anyRunHas(std::span<const Run> Runs, const v1::Failure &Wanted) {
  for (const Run &Each : Runs)
    for (const v1::Failure &Failed : Each.Result.failures())
      if (isSameFailure(Failed.finding(), Wanted.finding()))
        return true;
  return false;
}

/// Adds the confirmed failures of \p Failing to \p Found.
static void confirmFailures(Investigation &Inv, const Run &Failing,
                            std::span<const Run> LaterRuns,
                            std::vector<v1::Finding> &Found) {
  auto Take = [&](Confirmation Result) {
    if (auto *Finding = std::get_if<v1::Finding>(&Result))
      Found.push_back(std::move(*Finding));
    else
      Inv.Doubts.push_back(std::get<v1::Reason>(Result));
  };

  std::vector<v1::Failure> InMachineCode;
  for (const v1::Failure &Failed : independentFailures(Failing.Result)) {
    const v1::Finding &Seen = Failed.finding();
    auto Known = std::ranges::find_if(Found, [&](const v1::Finding &Other) {
      return isSameFailure(Other, Seen);
    });
    if (Known != Found.end())
      Known->set_twin(v1::TWIN_BOTH);
    else if (isBrokenIR(Failed))
      Take(confirmBrokenIR(Inv, Failing, Failed));
    else if (!isBrokenMachineCode(Failed))
      Take(confirmCrash(Inv, Failing, Failed, anyRunHas(LaterRuns, Failed)));
    else if (Seen.pass_label().empty())
      Inv.addDoubt(v1::REASON_TWIN_IS_INVALID, {{"twin", spell(Failing.twin())},
                                                {"function", Seen.function()},
                                                {"detail", Seen.message()}});
    else if (InMachineCode.size() <= MaxFindings)
      InMachineCode.push_back(Failed);
  }
  for (Confirmation &Result :
       confirmBrokenMachineCode(Inv, Failing, std::move(InMachineCode)))
    Take(std::move(Result));
}

void blameFailures(Investigation &Inv, std::span<const Run> Runs) {
  std::vector<v1::Finding> Confirmed;
  for (size_t I = 0; I < Runs.size(); ++I)
    confirmFailures(Inv, Runs[I], Runs.subspan(I + 1), Confirmed);

  std::vector<v1::Finding> OnePerFunction;
  for (v1::Finding &Next : Confirmed) {
    auto Earlier = std::ranges::find(OnePerFunction, Next.function(),
                                     &v1::Finding::function);
    if (Earlier == OnePerFunction.end())
      OnePerFunction.push_back(std::move(Next));
    else if (isSameFailure(*Earlier, Next))
      Earlier->set_twin(v1::TWIN_BOTH);
    else
      Inv.addDoubt(v1::REASON_TWIN_FAILS_DIFFERENTLY, factsOf(Next));
  }
  std::ranges::move(OnePerFunction, std::back_inserter(Inv.Findings));
}

void blameFurtherFailures(Investigation &Inv, const Run &Further,
                          std::span<const Run> Earlier) {
  Run Unseen{Further.Spec};
  for (const v1::Failure &Failed : independentFailures(Further.Result))
    if (!anyRunHas(Earlier, Failed))
      *Unseen.Result.add_failures() = Failed;
  blameFailures(Inv, {&Unseen, 1});
}

} // namespace passblame
