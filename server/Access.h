// Who may do what.

#ifndef PASSBLAME_SERVER_ACCESS_H
#define PASSBLAME_SERVER_ACCESS_H

#include "support/Status.h"

#include <map>
#include <string>

namespace passblame {

/// Each role includes the rights of the roles before it.
enum class Role { Read, Submit, Admin };

struct Caller {
  std::string Name;
  Role Rights = Role::Admin;
};

/// Bearer tokens. Without any, whoever gets past the socket's mode or
/// admitOwnUser is an admin. No error quotes a token.
class Access {
public:
  /// Takes lines of ROLE NAME TOKEN. \p Source is for errors.
  absl::Status add(std::string_view Lines, const std::string &Source);
  bool isOpen() const { return ByHash.empty(); }

  /// \p Authorization is the value of that HTTP header.
  absl::StatusOr<Caller> admit(std::string_view Authorization,
                               Role Needed) const;

private:
  /// The keys are hashes, so the time of a lookup reveals nothing of a token.
  std::map<std::string, Caller> ByHash;
};

} // namespace passblame

#endif
