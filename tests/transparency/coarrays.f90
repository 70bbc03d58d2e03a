! Components of a coarray that OpenCoarrays never attaches to its window.
program coarrays
  implicit none
  type parts
    integer, allocatable :: assigned(:), moved(:)
    integer, pointer :: aimed(:) => null()
  end type
  type(parts), allocatable :: mine[:]
  integer, allocatable :: spare(:)
  integer, allocatable, target :: halo(:)
  integer :: me, next, assigned, moved, aimed, wrong

  me = this_image()
  next = mod(me, num_images()) + 1
  allocate(mine[*])
  mine%assigned = [0, 10 * me]
  spare = [0, 100 * me]
  call move_alloc(spare, mine%moved)
  halo = [0, 1000 * me]
  mine%aimed => halo
  sync all
  assigned = mine[next]%assigned(2)
  moved = mine[next]%moved(2)
  aimed = mine[next]%aimed(2)
  sync all
  wrong = count([assigned, moved, aimed] /= [10, 100, 1000] * next)
  call co_sum(wrong)
  if (me == 1 .and. wrong == 0) print *, 'No Errors'
  flush(6)
end program
