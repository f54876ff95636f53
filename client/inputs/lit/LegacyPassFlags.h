#ifndef PASSBLAME_CLIENT_INPUTS_LIT_LEGACYPASSFLAGS_H
#define PASSBLAME_CLIENT_INPUTS_LIT_LEGACYPASSFLAGS_H

#include "proto/report.pb.h"

#include <map>
#include <vector>

namespace passblame {

/// Turns opt's old flags for single passes, such as -instcombine, into -passes.
class OldFlags {
public:
  /// \p Known answers Inquiry.list_known_passes.
  explicit OldFlags(const v1::Report &Known);

  /// Leaves a command that has -passes, or no such flag, as it is.
  void translate(std::vector<std::string> &Arguments) const;

private:
  /// By name without hyphens, which many passes have gained.
  std::map<std::string, v1::ListedPass> Passes;
};

} // namespace passblame

#endif
