// Anybody may have stored a request. So it loses all that runs, loads or writes
// something before it becomes a command that we run or that a person pastes.

#ifndef PASSBLAME_SUPPORT_REPRO_STOREDREQUEST_H
#define PASSBLAME_SUPPORT_REPRO_STOREDREQUEST_H

#include "proto/request.pb.h"

#include <map>
#include <span>
#include <string>
#include <vector>

namespace passblame {

/// The plugins and unsafe options that the user has allowed by naming them.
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

/// Whether \p Option cannot make a tool run, load or write anything, or else
/// is named in \p Allowed.
bool isSafe(const ToolOption &Option, const Consent &Allowed = {});

/// Whether \p Name is that of a file inside the current folder, and looks like
/// no option.
bool isPlainPath(const std::string &Name);

struct SafeRequest {
  /// The side files that its arguments name are in the current folder.
  v1::Request Request;
  /// Maps the stored name of each side file to its new one.
  std::map<std::string, std::string, std::less<>> Renames;
  /// The names of the options that its arguments, and the command of its
  /// origin, have lost.
  std::vector<std::string> LeftOut, LeftOutOfOrigin;
  /// The file names of the plugins that the user has named no copy of.
  std::vector<std::string> MissingPlugins;

  /// Applies Renames to an argument or a pipeline.
  std::string withNewNames(std::string_view Text) const;
};
SafeRequest makeSafe(const v1::Request &Stored, const Consent &Allowed = {});

/// Returns a shell word for the user's own copy of the plugin \p FileName.
std::string inPluginFolder(const std::string &FileName);

/// Lists what the command line of \p Safe lacks, as in "-a, -b, the plugin
/// c.so".
std::string describeLeftOut(const SafeRequest &Safe);

} // namespace passblame

#endif
