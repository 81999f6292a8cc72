-- From this version on, a batch's header can tie its run to a work tree. No table
-- changes, but a release that would count such a run for its branch must not open the file.
SELECT 1;
