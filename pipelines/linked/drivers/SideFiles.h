#ifndef PASSBLAME_PIPELINES_LINKED_DRIVERS_SIDEFILES_H
#define PASSBLAME_PIPELINES_LINKED_DRIVERS_SIDEFILES_H

#include "llvm/ADT/StringMap.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace passblame {

/// The only files that a job can open, by name.
using SideFiles = llvm::StringMap<std::string>;

/// This job's side files. It is set when the job enters the sandbox.
inline const SideFiles *OwnSideFiles;

inline std::optional<llvm::MemoryBufferRef> sideFile(llvm::StringRef Name) {
  auto File = OwnSideFiles->find(Name);
  if (File == OwnSideFiles->end())
    return std::nullopt;
  return llvm::MemoryBufferRef(File->second, File->first());
}

} // namespace passblame

#endif
