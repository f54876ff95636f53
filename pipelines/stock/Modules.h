// Reads, prints and verifies modules, with whatever program the toolchain has.

#ifndef PASSBLAME_PIPELINES_STOCK_MODULES_H
#define PASSBLAME_PIPELINES_STOCK_MODULES_H

#include "pipelines/stock/Job.h"

namespace passblame {

/// Whether the request has a module that printModule() can read.
bool canPrintModule(const Job &Work);

/// Writes \p Input as text, with the order of its uses. \p More is for opt.
Job::HelperResult printModule(const Job &Work, const std::string &Input,
                              const std::string &Output,
                              const Words &More = {});

struct Validity {
  enum State { Valid, Broken, Unreadable, Unknown } Is = Unknown;
  /// What the verifier or the parser has said, or why nothing is known.
  std::string Message;
};
/// \p Text is the dump of a whole module.
Validity verifyModule(const Job &Work, std::string_view Text);

/// Verifies the module in \p File with the C interface of \p Library, prints
/// any complaint, and returns an exit status. It is for a compiler that cannot
/// read IR, and runs as a program of its own: passblame-stock --verify LIBRARY
/// FILE.
int verifyWithLibrary(const char *Library, const char *File);

} // namespace passblame

#endif
