#ifndef PASSBLAME_PIPELINES_BLAME_CHECKS_CHECKS_H
#define PASSBLAME_PIPELINES_BLAME_CHECKS_CHECKS_H

#include "pipelines/blame/Investigation.h"

namespace passblame {

/// A check makes its runs, and adds its findings and its doubts to \p Inv. It
/// returns a reason if it cannot judge this input at all.
#define CHECK(Name, Function) Rejection Function(Investigation &Inv);
#include "pipelines/blame/checks/Checks.def"
#undef CHECK

/// Runs those of the checks above that the request asks for.
Rejection runFurtherChecks(Investigation &Inv);

/// For a check whose listener reports findings. Runs \p Twin with that
/// listener, and then again, to confirm and explain what it has found.
void findWithListener(Investigation &Inv, v1::Check Check, v1::Twin Twin);

} // namespace passblame

#endif
