#ifndef PASSBLAME_SUPPORT_TEXT_STRINGS_H
#define PASSBLAME_SUPPORT_TEXT_STRINGS_H

#include <optional>
#include <string>
#include <vector>

namespace passblame {

/// With escapes for control characters, but for line breaks and tabs.
std::string visible(std::string_view Text);
/// The same for a name, in which a line break could pass for the report's own.
std::string oneLine(std::string_view Text);

bool isBitcode(std::string_view Content);

/// \p Word as a POSIX shell reads it back.
std::string shellQuote(const std::string &Word);

std::string shellJoin(const std::vector<std::string> &Words);

/// \p Text as a part of a URL, in which the characters of \p Kept stay too.
std::string encoded(std::string_view Text, std::string_view Kept = "");

/// Leaves out the empty parts.
std::string join(std::vector<std::string> Parts, std::string_view Glue = ", ");

/// At most \p Max bytes, with dots for what is cut.
std::string shortened(std::string Text, size_t Max);

/// A run of backticks that \p Text cannot close, for Markdown.
std::string fence(const std::string &Text, size_t AtLeast);
std::string codeBlock(std::string_view Language, const std::string &Text);

/// The two sides of NAME=VALUE.
std::optional<std::pair<std::string, std::string>>
splitLabel(const std::string &Label);

/// "1 pass" or "2 passes".
std::string count(size_t Number, std::string_view One, std::string_view Many);

} // namespace passblame

#endif
