#ifndef PASSBLAME_PIPELINES_LINKED_TEXT_H
#define PASSBLAME_PIPELINES_LINKED_TEXT_H

#include "llvm/ADT/StringRef.h"

#include <string>

namespace passblame {

/// Returns \p Text as valid UTF-8, which Protobuf requires of every string.
std::string toUtf8(llvm::StringRef Text);

/// Returns the start of \p Text for use in a report. The result is valid UTF-8
/// and has at most \p MaxLines lines. Long lines are cut.
std::string excerpt(llvm::StringRef Text, unsigned MaxLines = 12);

/// Like excerpt(), but returns the end of \p Text.
std::string lastLines(llvm::StringRef Text, unsigned MaxLines);

/// Hides the heap addresses that LLVM prints, which differ on every run.
std::string withoutAddresses(std::string Text);

} // namespace passblame

#endif
