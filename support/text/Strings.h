#ifndef PASSBLAME_SUPPORT_TEXT_STRINGS_H
#define PASSBLAME_SUPPORT_TEXT_STRINGS_H

#include <optional>
#include <string>
#include <vector>

namespace passblame {

/// Escapes control characters, except for line breaks and tabs.
std::string escapeControls(std::string_view Text);
/// Escapes line breaks too, so that a name cannot forge a line of a report.
std::string oneLine(std::string_view Text);

/// Returns \p Text as valid UTF-8, which Protobuf requires of every string.
std::string escapeIfBinary(const std::string &Text);

bool isBitcode(std::string_view Content);

/// Quotes \p Word for a POSIX shell.
std::string shellQuote(const std::string &Word);

std::string shellJoin(const std::vector<std::string> &Words);

/// Percent-encodes \p Text for a URL, except for the characters in \p Kept.
std::string urlEncode(std::string_view Text, std::string_view Kept = "");

/// Leaves out the empty parts.
std::string join(std::vector<std::string> Parts, std::string_view Glue = ", ");

/// Returns at most \p Max bytes, with dots for what is cut.
std::string shortened(std::string Text, size_t Max);

/// Returns a run of backticks that \p Text cannot close, for Markdown.
std::string markdownFence(const std::string &Text, size_t AtLeast);
std::string codeBlock(std::string_view Language, const std::string &Text);

/// Returns the two sides of NAME=VALUE.
std::optional<std::pair<std::string, std::string>>
splitLabel(const std::string &Label);

/// Returns, for example, "1 pass" or "2 passes".
std::string count(size_t Number, std::string_view One, std::string_view Many);

} // namespace passblame

#endif
