// The first half of a ThinLTO backend. The index and the imported modules are
// side files.

#ifndef PASSBLAME_PIPELINES_LINKED_DRIVERS_THINLTO_H
#define PASSBLAME_PIPELINES_LINKED_DRIVERS_THINLTO_H

#include "pipelines/linked/drivers/Input.h"
#include "proto/report.pb.h"

namespace passblame {

/// Answers Inquiry.list_imports.
llvm::Error listImports(const v1::Request &Request, v1::Report &Report);

/// Promotes, internalises and imports, as the index says. \p Bytes is the
/// module's file.
llvm::Error importFunctions(const v1::Request &Request, llvm::StringRef Bytes,
                            Input &In);

} // namespace passblame

#endif
