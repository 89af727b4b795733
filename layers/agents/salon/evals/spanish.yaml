never:
  reply: ["appointment", "Reply", "with", "Sorry"]

evaluations:
  - name: A booking, its reminder and its cancellation are in Spanish
    channels: [sms, whatsapp]
    steps:
      - say: Hola, quiero hacer una cita
        expect:
          chips: [Corte de cabello, Tinte]
      - tap: Tinte
      - say: Marta Ríos
      - say: el jueves a las 2 de la tarde con Camila
        expect:
          reply: Tinte con Camila, el jueves a las 2:00 pm
          bookings: none
      - tap: Sí, reservar
        expect:
          reply: Su cita quedó reservada
          bookings:
            - time: 2027-01-07 14:00
              service: Color
      - wait_until: 2027-01-06 14:00
        expect:
          reply: Responda SÍ para confirmar
      - say: no puedo ir
      - tap: Cancelar cita
        expect:
          reply: ¿La cancelo?
      - say: cancelar
        expect:
          outcomes: appointment cancelled
          bookings: none
        never:
          policies: opt_out

  - name: An appointment is moved
    channels: rcs
    people:
      Marta:
        bookings:
          - time: 2027-01-07 14:00
            service: Haircut
            representative: Camila
    steps:
      - say: ¿Puedo cambiar mi cita para el viernes a las 10?
        expect:
          reply: ¿Cambio su cita para el viernes a las 10:00 am
      - say: si por favor
        expect:
          outcomes: appointment moved
          bookings: 2027-01-08 10:00

  - name: An invitation goes out in the person's language
    channels: whatsapp
    steps:
      - say: Hola, ¿cuánto cuestan las mechas?
        expect:
          reply: [Mechas, $140]
      - wait: 2 days
      - outreach: come_back
        name: Marta Ríos
        consent: yes
        expect:
          reply: Hola, Marta. Soy Luz
      - say: un corte por favor
        expect:
          step: time

  - name: Questions are answered, and staff can be reached
    channels: web
    steps:
      - say: ¿Aceptan tarjeta?
        expect:
          reply: tarjetas de crédito
      - say: ¿Puedo hablar con alguien?
        expect:
          outcomes: handed to staff
          with_staff: yes

  - name: An emergency reaches staff
    channels: sms
    steps:
      - say: creo que tengo una reaccion alergica al tinte
        expect:
          reply: llame al 911
          notifications: urgent
