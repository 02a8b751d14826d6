#include "comgr_link.h"

#include <amd_comgr.h>

#include <stdexcept>

namespace bcresolve::benchmark {
namespace {

void require(amd_comgr_status_t status) {
  if (status != AMD_COMGR_STATUS_SUCCESS)
    throw std::runtime_error("comgr failed with status " + std::to_string(status));
}

} // namespace

size_t linkWithComgr(const std::string &bitcode) {
  amd_comgr_data_t module = {};
  require(amd_comgr_create_data(AMD_COMGR_DATA_KIND_BC, &module));
  require(amd_comgr_set_data(module, bitcode.size(), bitcode.data()));
  require(amd_comgr_set_data_name(module, "kernel.bc"));
  amd_comgr_data_set_t sets[3] = {};
  for (amd_comgr_data_set_t &set : sets)
    require(amd_comgr_create_data_set(&set));
  require(amd_comgr_data_set_add(sets[0], module));

  amd_comgr_action_info_t action = {};
  require(amd_comgr_create_action_info(&action));
  require(amd_comgr_action_info_set_isa_name(action, "amdgcn-amd-amdhsa--gfx90a"));
  require(amd_comgr_action_info_set_language(action, AMD_COMGR_LANGUAGE_HIP));
  require(amd_comgr_action_info_set_option_list(action, nullptr, 0));
  require(amd_comgr_do_action(AMD_COMGR_ACTION_ADD_DEVICE_LIBRARIES, action, sets[0], sets[1]));
  require(amd_comgr_do_action(AMD_COMGR_ACTION_LINK_BC_TO_BC, action, sets[1], sets[2]));

  amd_comgr_data_t linked = {};
  size_t size = 0;
  require(amd_comgr_action_data_get_data(sets[2], AMD_COMGR_DATA_KIND_BC, 0, &linked));
  require(amd_comgr_get_data(linked, &size, nullptr));
  for (amd_comgr_data_t data : {module, linked})
    amd_comgr_release_data(data);
  for (amd_comgr_data_set_t set : sets)
    amd_comgr_destroy_data_set(set);
  amd_comgr_destroy_action_info(action);
  return size;
}

} // namespace bcresolve::benchmark
