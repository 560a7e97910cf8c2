cmake_minimum_required(VERSION 3.16)
project(session LANGUAGES CXX)

find_package(loop_station 0.1 REQUIRED)
find_package(Threads REQUIRED)

add_executable(session session.cpp)
target_compile_features(session PRIVATE cxx_std_17)
target_link_libraries(session PRIVATE loop_station::static Threads::Threads)
