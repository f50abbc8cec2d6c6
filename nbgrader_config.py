# In this repository `bayes release` makes exercises/ from solutions/, and keeps no gradebook.
c = get_config()  # noqa: F821
c.CourseDirectory.source_directory = "solutions"
c.CourseDirectory.release_directory = "exercises"
c.GenerateAssignment.no_database = True
c.SaveCells.enabled = False
