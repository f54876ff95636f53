// Confines a compiler that gets other people's input.

#ifndef PASSBLAME_PIPELINES_STOCK_PROCESS_SANDBOX_H
#define PASSBLAME_PIPELINES_STOCK_PROCESS_SANDBOX_H

#include <filesystem>
#include <string>
#include <vector>

namespace passblame {

struct Sandbox {
  /// The compiler's programs, their libraries, and the plugins.
  std::vector<std::filesystem::path> Readable;
  /// The job's own, and the only place where it can write.
  std::filesystem::path Folder;
};

/// Confines this process for ever. It can still become \p Program, and that can
/// start no other process. Throws std::system_error if the kernel cannot do it.
void enterSandbox(const Sandbox &Limits, const std::string &Program);

} // namespace passblame

#endif
