over_task: included
over_included: included
