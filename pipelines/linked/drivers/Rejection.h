// A reason for a verdict, as an llvm::Error.

#ifndef PASSBLAME_PIPELINES_LINKED_DRIVERS_REJECTION_H
#define PASSBLAME_PIPELINES_LINKED_DRIVERS_REJECTION_H

#include "support/text/Reasons.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

namespace passblame {

/// Like makeReason, but the facts may be any bytes, and of any size.
llvm::Error
reject(v1::ReasonCode Code,
       llvm::ArrayRef<std::pair<const char *, llvm::StringRef>> Known = {},
       const v1::Reason &Cause = {});

/// An error that is not from reject() is inconclusive.
v1::Reason reasonOf(llvm::Error Failed);

} // namespace passblame

#endif
