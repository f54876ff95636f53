#ifndef PASSBLAME_SERVER_DAEMON_CONFIGFILE_H
#define PASSBLAME_SERVER_DAEMON_CONFIGFILE_H

#include <CLI/CLI.hpp>

namespace passblame {

/// Reads the file of --config for CLI11, whose own reader knows only a part of
/// TOML. Errors quote no value, as the file may be one of tokens by mistake.
class ConfigFile final : public CLI::ConfigTOML {
public:
  /// \p Option is --config, which has the file's name for errors.
  explicit ConfigFile(const CLI::Option &Option) : Option(Option) {}
  std::vector<CLI::ConfigItem> from_config(std::istream &In) const override;

private:
  [[noreturn]] void fail(unsigned Line, const std::string &Cause) const;

  const CLI::Option &Option;
};

} // namespace passblame

#endif
