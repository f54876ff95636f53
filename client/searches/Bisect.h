// Finds the pass execution after which the user's own test fails.

#ifndef PASSBLAME_CLIENT_SEARCHES_BISECT_H
#define PASSBLAME_CLIENT_SEARCHES_BISECT_H

#include "client/connection/Connection.h"
#include "client/searches/bisect/UserTest.h"

namespace passblame {

/// \p Test gets the outputs of \p Request.
/// \p Evaluated answers Inquiry.run_program for it, if that was asked.
/// Returns the report, with the request that shows its finding.
absl::StatusOr<v1::RecordRequest> bisect(Connection &Service,
                                         const v1::Request &Request,
                                         const UserTest &Test,
                                         const v1::Report &Evaluated = {});

} // namespace passblame

#endif
