#ifndef PASSBLAME_CLIENT_SEARCHES_REPRO_SCRIPT_H
#define PASSBLAME_CLIENT_SEARCHES_REPRO_SCRIPT_H

#include "support/repro/Case.h"

namespace passblame {

/// repro.sh, which exits with 0 exactly when the case shows the finding.
std::string script(const Setting &Given, const Case &Tried);

} // namespace passblame

#endif
