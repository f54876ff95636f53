#include "pipelines/linked/listeners/Follower.h"

#include "pipelines/linked/compare/Stamp.h"

using namespace llvm;

namespace passblame {

void Follower::copyAll() {
  const Module &M = Tracker.module();
  Copy->updateAll(M, [&](const Function &F) { return Tracker.isLowered(F); });
  Followed = &M;
  Stamps.clear();
  for (const Function &F : M)
    if (!Tracker.isLowered(F))
      Stamps[&F] = stamp(F);
  GlobalsStamp = stampGlobals(M);
}

/// The code generator gets a module of its own, in another context.
void Follower::beginStage() {
  Copy.emplace(Tracker.module());
  copyAll();
  Copy->settle();
  AllIsFollowed = true;
}

bool Follower::follow(const Function &F) {
  if (F.isIntrinsic() || Tracker.isLowered(F) ||
      !updateHash(Stamps[&F], stamp(F)))
    return false;
  Copy->update(F);
  return true;
}

void Follower::follow(const Execution &Now) {
  // A constant that names a global can change in place, which no stamp of a
  // function shows.
  if (Followed != &Tracker.module() ||
      (Now.Reach == v1::REACH_MODULE &&
       GlobalsStamp != stampGlobals(Tracker.module())))
    return copyAll();
  Tracker.forEachInReach([&](Function &F) {
    if (&F == JustFollowed || !follow(F) || Now.Reach != v1::REACH_CALL_GRAPH ||
        !F.hasLocalLinkage())
      return;
    // A pass that gives a function other parameters changes its callers too.
    SmallPtrSet<const Function *, 8> Callers;
    for (const User *Each : F.users())
      if (const auto *Call = dyn_cast<Instruction>(Each);
          Call && Call->getParent() &&
          Callers.insert(Call->getFunction()).second)
        follow(*Call->getFunction());
  });
}

void Follower::before(const Execution &Next) {
  if (!Next.OnMachineCode && !AllIsFollowed)
    follow(Next);
  Copy->settle();
}

void Follower::after(const Execution &Last) {
  JustFollowed = nullptr;
  AllIsFollowed = false;
  if (Last.OnMachineCode)
    return;
  follow(Last);
  AllIsFollowed = Last.Reach == v1::REACH_MODULE;
  if (Last.Reach == v1::REACH_FUNCTION)
    Tracker.forEachInReach([&](Function &F) { JustFollowed = &F; });
}

} // namespace passblame
