#ifndef PASSBLAME_CLIENT_INPUTS_LIT_LEGACYPASSFLAGS_H
#define PASSBLAME_CLIENT_INPUTS_LIT_LEGACYPASSFLAGS_H

#include "proto/report.pb.h"

#include <map>

namespace passblame {

/// Turns the legacy pass manager's flags, such as -instcombine, into -passes.
class LegacyPassFlags {
public:
  /// \p Known answers Inquiry.list_known_passes.
  explicit LegacyPassFlags(const v1::Report &Known);

  /// Leaves a command that has -passes, or no such flag, as it is.
  void translate(v1::Request &Request) const;

private:
  /// The keys have no hyphens, because many names have gained some since.
  std::map<std::string, v1::ListedPass> Passes;
};

} // namespace passblame

#endif
