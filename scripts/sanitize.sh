# shellcheck shell=bash disable=SC2034,SC2154
# Sourced by scripts/test, to set up the sanitizer that $sanitize names.

case $sanitize in
address) compiler_flags=' -fsanitize=address,undefined -fno-sanitize-recover=all' ;;
thread) compiler_flags=' -fsanitize=thread' ;;
esac
configure_options+=(CFLAGS='-O1 -g -fno-omit-frame-pointer')
run_options+=(--sanitize "$sanitize" --slowdown 5)
# The shim and the tests' helpers are preloaded, which puts them ahead of the sanitizer's runtime.
export ASAN_OPTIONS=verify_asan_link_order=0
