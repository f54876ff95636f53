#ifndef PASSBLAME_CLIENT_INPUTS_LINKBACKENDS_H
#define PASSBLAME_CLIENT_INPUTS_LINKBACKENDS_H

#include "client/inputs/Input.h"

namespace passblame {

/// Returns a draft for each LTO backend of the ld.lld \p Command, which starts
/// from the module that lld gives it. Unlike the link itself, these can be
/// verified after each pass. If \p Only names a module, the others are left
/// out.
Drafts readLinkBackends(const std::vector<std::string> &Command,
                        const std::string &Only, const InputContext &Context);

} // namespace passblame

#endif
