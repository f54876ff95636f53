#ifndef PASSBLAME_PIPELINES_LINKED_DRIVERS_PLUGINS_H
#define PASSBLAME_PIPELINES_LINKED_DRIVERS_PLUGINS_H

#include "proto/request.pb.h"

#include "llvm/Support/Error.h"

namespace llvm {
class PassBuilder;
} // namespace llvm

namespace passblame {

/// Loads the request's plugins into this process.
llvm::Error loadPlugins(const v1::Request &Request);

/// Tells \p Builder about those plugins and the ones built into LLVM.
void registerPlugins(llvm::PassBuilder &Builder);

/// Most plugins never say which class goes with which name in a pipeline, so
/// this finds out by building each pass of \p Pipeline alone.
void learnPluginPassNames(llvm::PassBuilder &Builder, llvm::StringRef Pipeline);

} // namespace passblame

#endif
