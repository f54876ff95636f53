// How much of the machine this process may use. A container, a batch job or a
// systemd unit may allow less than there is.

#ifndef PASSBLAME_SUPPORT_PROCESS_MACHINE_H
#define PASSBLAME_SUPPORT_PROCESS_MACHINE_H

#include <cstdint>
#include <filesystem>

namespace passblame {

/// \p Root is the folder that has proc and sys.
unsigned cores(const std::filesystem::path &Root = "/");
uint32_t memoryMib(const std::filesystem::path &Root = "/");

} // namespace passblame

#endif
