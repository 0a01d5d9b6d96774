holdfast_stress_test(base_secrets SOURCES secrets.c LIBRARIES holdfast_static)
target_include_directories(base_secrets PRIVATE ${PROJECT_SOURCE_DIR}/engine)
target_link_options(base_secrets PRIVATE LINKER:--wrap=hfi_system_random)

holdfast_stress_test(base_thread_exit SOURCES thread_exit.c LIBRARIES holdfast_static)
target_include_directories(base_thread_exit PRIVATE ${PROJECT_SOURCE_DIR}/engine)
