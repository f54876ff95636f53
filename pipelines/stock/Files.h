#ifndef PASSBLAME_PIPELINES_STOCK_FILES_H
#define PASSBLAME_PIPELINES_STOCK_FILES_H

#include <filesystem>
#include <string>

namespace passblame {

/// These throw std::system_error if the disk is full.
std::string readFile(const std::filesystem::path &Path);
void writeFile(const std::filesystem::path &Path, std::string_view Content);

} // namespace passblame

#endif
