#include "pipelines/linked/drivers/Shortcut.h"

#include "pipelines/linked/drivers/PassTracker.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace passblame {

/// How a function is called can depend on whether the module defines it, and an
/// alias needs a definition. Such a function keeps a body that does nothing.
static bool needsBody(const Function &F, const DenseSet<Function *> &Chosen) {
  return any_of(F.users(), [&](const User *Each) {
    const auto *I = dyn_cast<Instruction>(Each);
    return I ? Chosen.contains(I->getFunction())
             : isa<GlobalAlias, GlobalIFunc, ConstantExpr>(Each);
  });
}

void keepOnlyChosenFunctions(Module &M, const v1::RunSpec::Variant &Variant) {
  if (Variant.functions().empty())
    return;
  DenseSet<Function *> Chosen;
  for (const std::string &Name : Variant.functions())
    Chosen.insert(findFunction(M, Name));
  for (Function &F : M) {
    if (F.isDeclaration() || Chosen.contains(&F))
      continue;
    F.dropAllReferences();
    if (needsBody(F, Chosen)) {
      new UnreachableInst(M.getContext(),
                          BasicBlock::Create(M.getContext(), "", &F));
    } else {
      F.setLinkage(GlobalValue::ExternalLinkage);
      F.setComdat(nullptr);
    }
  }
}

Visits::Visits(const v1::RunSpec &Spec)
    : Records(Spec.record().codegen_start()) {
  const auto &Chosen = Spec.variant().functions();
  for (const Visit &Each : Spec.variant().start().visits())
    if (!Chosen.empty() &&
        (Each.function().empty() || is_contained(Chosen, Each.function())))
      OfWholeRun[{Each.function(), Each.earlier()}] = &Each;
}

const Visits::Visit *Visits::enter(const Function *F, unsigned Execution,
                                   unsigned LastBisectLimit) {
  if (!Records && OfWholeRun.empty())
    return nullptr;
  unsigned Earlier = Counts[F]++;
  auto Name = [&] { return F ? nameOf(*F) : ""; };
  if (!Records) {
    auto Found = OfWholeRun.find({Name(), Earlier});
    return Found == OfWholeRun.end() ? nullptr : Found->second;
  }
  if (std::exchange(Last, F) != F) {
    Visit &New = *Recorded.add_visits();
    New.set_function(Name());
    New.set_earlier(Earlier);
    New.set_first_execution(Execution);
    New.set_last_opt_bisect_limit(LastBisectLimit);
  }
  return nullptr;
}

void Visits::finish(v1::RunResult &Result) {
  if (!Recorded.visits().empty())
    *Result.mutable_codegen_start() = std::move(Recorded);
}

} // namespace passblame
