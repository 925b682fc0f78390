store_sources = files(
  'backups.c',
  'commits.c',
  'create.c',
  'database.c',
  'mark.c',
  'read.c',
  'recover.c',
  'stamp.c',
  'tables.c',
  'tail.c',
  'write.c',
)
