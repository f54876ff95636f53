#include "pipelines/blame/variance/Shortcut.h"

namespace passblame {

void prepareShortcut(const Investigation &Inv, v1::RunSpec &Spec) {
  bool HasCodegen = Inv.Request.codegen() || Inv.Request.tool() == v1::TOOL_LLC;
  if (!HasCodegen || Inv.Input.IsMachineIR ||
      !Inv.Runs.can(Ability::TakeShortcuts))
    return;
  Spec.set_numbers_passes(true);
  Spec.mutable_record()->set_codegen_start(true);
}

SpecPair withoutOptimizer(SpecPair Specs, const RunPair &Twins) {
  for (int Side : {0, 1})
    if (Twins[Side].Result.has_codegen_start())
      *Specs[Side].mutable_variant()->mutable_start() =
          Twins[Side].Result.codegen_start();
  return Specs;
}

static bool haveSameCode(const Names &Functions, const v1::RunResult &A,
                         const v1::RunResult &B) {
  const auto &Left = A.machine_hashes(), &Right = B.machine_hashes();
  return std::ranges::all_of(Functions, [&](const std::string &Function) {
    return Left.contains(Function) && Right.contains(Function) &&
           Left.at(Function) == Right.at(Function);
  });
}

std::optional<RunPair> takeShortcut(Investigation &Inv, const RunPair &Twins,
                                    const RunPair &First) {
  Names Differing = differingOutputs(Twins);
  if (!First[0].Result.has_codegen_start() ||
      !First[1].Result.has_codegen_start() || Differing.contains("") ||
      Inv.hasFailure())
    return std::nullopt;
  SpecPair Specs = withoutOptimizer(outputReplaysOf(Twins), First);
  for (v1::RunSpec &Spec : Specs)
    Spec.mutable_variant()->mutable_functions()->Assign(Differing.begin(),
                                                        Differing.end());
  RunPair Short = runPair(Inv, Specs);
  for (int Side : {0, 1})
    if (!haveSameCode(Differing, Short[Side].Result, Twins[Side].Result))
      return std::nullopt;
  if (differingOutputs(Short) != Differing)
    return std::nullopt;

  // If the optimiser has left any difference but debug info, even one that does
  // not show in the IR, it is still there once that is removed.
  v1::RunSpec::Variant &Debug = *Specs[1].mutable_variant();
  Debug.set_strip_before(Debug.start().executions() + 1);
  if (!differingOutputs(Inv.Runs.run(Specs[1]), Short[0].Result).empty())
    return std::nullopt;
  return Short;
}

v1::RunSpec specForFindings(const Investigation &Inv, v1::Twin Twin,
                            std::span<v1::Finding *const> Found) {
  v1::RunSpec Spec = specFor(Twin);
  for (const v1::RunSpec::Variant &Short : Inv.Shortcuts) {
    auto IsCovered = [&](const v1::Finding *Finding) {
      return Finding->kind() == v1::FINDING_KIND_DEBUG_VARIANCE &&
             std::ranges::count(Short.functions(), Finding->function());
    };
    if (Short.twin() == Twin && std::ranges::all_of(Found, IsCovered))
      *Spec.mutable_variant() = Short;
  }
  return Spec;
}

} // namespace passblame
