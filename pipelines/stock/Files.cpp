#include "pipelines/stock/Files.h"

#include <fstream>

namespace passblame {

namespace fs = std::filesystem;

std::string readFile(const fs::path &Path) {
  std::string Content(fs::file_size(Path), '\0');
  std::ifstream(Path, std::ios::binary)
      .read(Content.data(), static_cast<std::streamsize>(Content.size()));
  return Content;
}

void writeFile(const fs::path &Path, std::string_view Content) {
  if (!(std::ofstream(Path, std::ios::binary) << Content).flush())
    throw std::system_error(errno, std::system_category(),
                            "cannot write a temporary file");
}

} // namespace passblame
