#ifndef PASSBLAME_PIPELINES_LINKED_TEXT_H
#define PASSBLAME_PIPELINES_LINKED_TEXT_H

#include "llvm/ADT/StringRef.h"

#include <string>

namespace passblame {

/// \p Text as valid UTF-8, which every string in a message has to be.
std::string toUtf8(llvm::StringRef Text);

/// The start of \p Text, fit for a report: valid UTF-8, at most \p MaxLines
/// lines, none of them endless.
std::string excerpt(llvm::StringRef Text, unsigned MaxLines = 12);

/// The same for the end of \p Text.
std::string lastLines(llvm::StringRef Text, unsigned MaxLines);

/// Hides the heap addresses that LLVM prints, which differ on every run.
std::string withoutAddresses(std::string Text);

} // namespace passblame

#endif
