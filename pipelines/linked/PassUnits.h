// Reads what the new pass manager's callbacks say about a pass.

#ifndef PASSBLAME_PIPELINES_LINKED_PASSUNITS_H
#define PASSBLAME_PIPELINES_LINKED_PASSUNITS_H

#include "proto/run.pb.h"

#include "llvm/ADT/Any.h"
#include "llvm/Analysis/LazyCallGraph.h"
#include "llvm/Analysis/LoopInfo.h"

namespace passblame {

/// Adds the functions of \p Unit to \p Functions. A module adds none.
inline v1::Reach
functionsOf(const llvm::Any &Unit,
            llvm::SmallVectorImpl<llvm::Function *> &Functions) {
  using namespace llvm;
  if (const auto *F = any_cast<const Function *>(&Unit)) {
    Functions.push_back(const_cast<Function *>(*F));
    return v1::REACH_FUNCTION;
  }
  if (const auto *L = any_cast<const Loop *>(&Unit)) {
    Functions.push_back((*L)->getHeader()->getParent());
    return v1::REACH_FUNCTION;
  }
  if (const auto *Cycle = any_cast<const LazyCallGraph::SCC *>(&Unit)) {
    for (const LazyCallGraph::Node &Member : **Cycle)
      Functions.push_back(&Member.getFunction());
    return v1::REACH_CALL_GRAPH;
  }
  return v1::REACH_MODULE;
}

/// Whether the pass does nothing but run other passes.
inline bool isAdaptor(llvm::StringRef Label) {
  llvm::StringRef Class = Label.split('<').first;
  return Class.ends_with("PassManager") || Class.ends_with("PassAdaptor") ||
         Class.ends_with("RepeatedPass") || Class == "ModuleInlinerWrapperPass";
}

} // namespace passblame

#endif
