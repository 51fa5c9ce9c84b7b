# starling_embed(TARGET NAMESPACE ns FUNCTION name FILES file...)
#
# Compiles text files into TARGET, so that the program finds them from any working directory. Defines
#
#   const std::map<std::string_view, std::string_view>& ns::name();
#
# from each file's name, without its folder, to its content. The caller declares that function.
function(starling_embed target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "NAMESPACE;FUNCTION" "FILES")
  set(entries "")
  foreach(file ${arg_FILES})
    get_filename_component(path ${file} ABSOLUTE)
    get_filename_component(name ${file} NAME)
    file(READ ${path} content)
    string(APPEND entries "      {\"${name}\", R\"embedded(${content})embedded\"},\n")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  endforeach()

  set(source ${CMAKE_CURRENT_BINARY_DIR}/${arg_FUNCTION}.cpp)
  file(CONFIGURE OUTPUT ${source} @ONLY CONTENT [[
// Written by cmake/embed.cmake.
#include <map>
#include <string_view>

namespace @arg_NAMESPACE@ {

const std::map<std::string_view, std::string_view>& @arg_FUNCTION@() {
  static const std::map<std::string_view, std::string_view> files{
@entries@  };
  return files;
}

}  // namespace @arg_NAMESPACE@
]])
  target_sources(${target} PRIVATE ${source})
endfunction()
