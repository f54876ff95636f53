#include "pipelines/linked/drivers/Edits.h"

#include "pipelines/linked/drivers/CrashRecord.h"
#include "pipelines/linked/drivers/Rejection.h"
#include "pipelines/linked/drivers/SideFiles.h"

using namespace llvm;

namespace passblame {

constexpr PassName TheEdit{"", "the change"};

static Error replaceSource(Module &M, PassTracker &Tracker) {
  Function *Source = M.getFunction("src"), *Target = M.getFunction("tgt");
  if (!Source || !Target || Source->isDeclaration() || Target->isDeclaration())
    return reject(v1::REASON_NO_PAIR,
                  {{"file", Tracker.request().module().name()}});
  if (Source->getFunctionType() != Target->getFunctionType() ||
      Source->getType() != Target->getType())
    return reject(v1::REASON_PAIR_DOES_NOT_FIT,
                  {{"detail", "@src and @tgt have different types"}});

  Tracker.beginStage(v1::TOOL_OPT, M);
  Tracker.enter({TheEdit}, Source);
  Source->deleteBody();
  Source->copyAttributesFrom(Target);
  Source->stealArgumentListFrom(*Target);
  Source->splice(Source->end(), Target);
  Target->replaceAllUsesWith(Source);
  Tracker.endStage();
  return Error::success();
}

/// The symbols of two modules are paired by their names.
static void nameUnnamed(Module &M) {
  unsigned Number = 0;
  for (GlobalValue &Each : M.global_values())
    if (!Each.hasName())
      Each.setName(Twine(Number++));
}

/// Replaces the module of \p In with that in \p Bytes. With \p Pass, that is
/// one execution, on the function called \p On if there is one.
static Error replaceModule(Input &In, const std::string &Bytes, StringRef Name,
                           const Execution *Pass, StringRef On,
                           PassTracker &Tracker) {
  Expected<std::unique_ptr<Module>> Next = readRevision(Bytes, Name, In);
  if (!Next)
    return Next.takeError();
  nameUnnamed(**Next);
  if (!Pass) {
    std::swap(In.Module, *Next);
    Tracker.beginStage(v1::TOOL_OPT, *In.Module);
    return Error::success();
  }
  if ((*Next)->getDataLayout() != In.Module->getDataLayout())
    return reject(v1::REASON_PAIR_DOES_NOT_FIT,
                  {{"detail", "their data layouts differ"}});
  Function *Old = findFunction(*In.Module, On), *New = findFunction(**Next, On);
  Tracker.enter(*Pass, Old ? ArrayRef(Old) : ArrayRef<Function *>());
  std::swap(In.Module, *Next);
  Tracker.replaceModule(*In.Module);
  Tracker.leave(New ? ArrayRef(New) : ArrayRef<Function *>());
  return Error::success();
}

static Error runRevisions(Input &In, const std::string &Bytes,
                          PassTracker &Tracker) {
  // The tracker keeps the names of the passes.
  static v1::Revisions All;
  if (!All.ParseFromString(Bytes))
    return reject(v1::REASON_BAD_REQUEST,
                  {{"detail", "the dumps are damaged"}});
  for (const v1::Revisions::Revision &Each : All.revisions()) {
    const v1::Finding &Site = Each.site();
    Execution Pass{{Site.pass(), Site.pass_label()},
                   Each.is_on_function() ? v1::REACH_FUNCTION
                                         : v1::REACH_MODULE};
    if (Error Failed = replaceModule(
            In, Each.module(), "a dump", Each.has_site() ? &Pass : nullptr,
            Each.is_on_function() ? Site.function() : "", Tracker))
      return Failed;
  }
  return Error::success();
}

Error runEdits(Input &In, PassTracker &Tracker) {
  const std::string &Name = Tracker.request().edit().after();
  if (Name.empty())
    return replaceSource(*In.Module, Tracker);
  auto File = OwnSideFiles->find(Name);
  if (File == OwnSideFiles->end())
    return reject(v1::REASON_BAD_REQUEST,
                  {{"detail", "the edit names no side file"}});

  nameUnnamed(*In.Module);
  Tracker.beginStage(v1::TOOL_OPT, *In.Module);
  const Execution OnModule{TheEdit, v1::REACH_MODULE};
  if (Error Failed =
          Tracker.spec().variant().has_revisions()
              ? runRevisions(In, File->second, Tracker)
              : replaceModule(In, File->second, Name, &OnModule, "", Tracker))
    return Failed;
  Tracker.endStage();
  return Error::success();
}

} // namespace passblame
