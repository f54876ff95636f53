// A stored request may be anybody's. So before it becomes a command, for a
// stock tool or for a person to paste, it loses all that runs, loads or writes.

#ifndef PASSBLAME_SUPPORT_REPRO_STOREDREQUEST_H
#define PASSBLAME_SUPPORT_REPRO_STOREDREQUEST_H

#include "proto/request.pb.h"

#include <map>
#include <span>
#include <string>
#include <vector>

namespace passblame {

/// What the person at the keyboard has named.
struct Consent {
  /// Each stands in for the stored plugin that has its file name, or else for
  /// the next that has none.
  std::vector<std::string> Plugins;
  /// Names of options, with or without their dashes.
  std::vector<std::string> Options;
};

/// An option of opt or llc, with the words that follow it as its value.
struct ToolOption {
  std::string Name, Value;
  std::vector<std::string> Words;
};
/// The input is not among \p Arguments, so any bare word is a value.
std::vector<ToolOption> readOptions(std::span<const std::string> Arguments);

/// Whether it cannot make a tool run, load or write anything, or is named in
/// \p Allowed.
bool isSafe(const ToolOption &Option, const Consent &Allowed = {});

struct SafeRequest {
  /// The side files that its arguments name are in the current folder.
  v1::Request Request;
  /// The new name of each of those.
  std::map<std::string, std::string, std::less<>> Renames;
  /// The names of the options that its arguments, and the command of its
  /// origin, have lost.
  std::vector<std::string> LeftOut, LeftOutOfOrigin;
  /// By their file names.
  std::vector<std::string> MissingPlugins;

  /// Of an argument or a pipeline.
  std::string withNewNames(std::string_view Text) const;
};
SafeRequest makeSafe(const v1::Request &Stored, const Consent &Allowed = {});

/// What its command line lacks, as in "-a, -b, the plugin c.so".
std::string describeLeftOut(const SafeRequest &Safe);

} // namespace passblame

#endif
